-- One row per word that matching treats specially, and its kind: filler (ignored), general (weighs little, as any
-- requirement could be worded with it), synonym (any of `others` will do), rival (one of `others` is a different choice),
-- or library (a rival that a project has in place of the word, seldom beside it).
-- internal
with fillers as (
    select unnest(string_split(
        'a about above across after afterwards again against all along already also always am among an and '
        || 'another any anyone anything apart are around as at be because been before being below beside besides '
        || 'between both but by can cannot could did do does doing done down during e each eg eight either else '
        || 'etc even ever every everything few five for four from further g get gets had has have having he her '
        || 'here him his how however i ie if in inside instead into is it its itself just least less let like '
        || 'longer many may me merely might more most much must my need needed needs neither never nine no '
        || 'nobody none nor not nothing now of off on once one ones only onto or other others otherwise our out '
        || 'over own per rather really s same seven several shall she should simply since six so some something '
        || 'still such t ten than that the their them themselves then there these they this those though three '
        || 'through thus to too two under unless until up upon us very via vs want wants was way we well were '
        || 'what whatever when whenever where whether which while who whose why will with within without would '
        || 'yet you your', ' ')) as word
),

general as (
    select unnest(string_split(
        'able accept actually add additional affect allow answer appear apply appropriate arrive ask '
        || 'automated available avoid back backed based become begin behave behavior behaviour bring build built '
        || 'call called caller carry case cause certain change check choose chose chosen clear code come confirm '
        || 'constant consult contain continue contributor correct correctly correspond count cover create '
        || 'current customer decide define describe developer different drive end ensure entire exactly exercise '
        || 'exist existing expect explain explicit explicitly expose fail feature feed file final find first '
        || 'follow found function gain give given go handle happen helper hold implement include indicate '
        || 'integration introduce involve keep kept kind know known leave left line list live look made make '
        || 'mean means meet mention method modify move name named necessary new next normal note obtain offer '
        || 'old operate operator option ordinary overall part particular pass people perform person pick place '
        || 'plain point possible present previous process produce program project proper properly provide put '
        || 'reach receive record refer reflect regression relevant remain remaining report require respect rest '
        || 'result return reviewer round rule run said satisfy say see seen separate serve set share show shown '
        || 'simple single small specific specify start state stay step suitable support sure take taken team '
        || 'tell text thing time told tool try turn understand unit update use used user usual value various '
        || 'verify visitor whole word work write written wrong yield '
        || 'adjust alongside clearly dedicated enable extend flag gracefully identify instruct label labelled mount '
        || 'second minute hour day library framework dependency '
        || 'occur permit produced properly script section serve successfully suite switch together treat whichever wire', ' ')) as word
),

synonyms as (
    select string_split(unnest([
        'remove delete drop rm unlink strip', 'show display render shown print announce',
        'persist store save storage', 'directory dir folder', 'argument arg', 'parameter param',
        'repository repo', 'configure configuration config cfg setting', 'environment env', 'variable var',
        'error err', 'message msg', 'database db sql', 'document documentation doc docs',
        'allocate allocation alloc', 'benchmark bench', 'initialize initialise init initialization',
        'authenticate authentication auth', 'development dev develop', 'production prod', 'temporary temp tmp',
        'maximum max', 'minimum min', 'colour color', 'grey gray', 'button btn', 'image img', 'request req',
        'response resp', 'context ctx', 'source src', 'destination dest dst', 'library lib', 'package pkg',
        'command cmd', 'specification spec', 'application app', 'number num', 'length len', 'string str',
        'index idx', 'address url addr uri', 'link href', 'stylesheet css style', 'javascript js script',
        'reject refuse deny forbid', 'collapse collapsible collapsed', 'hide hidden hid', 'mock fake stub',
        'newest latest', 'gzip gz gzipped', 'send sent', 'write wrote written', 'build built',
        'choose chose chosen', 'child children', 'timeout deadline', 'pr pullrequest',
        'cli commandline argparse', 'usage help', 'automatic auto automatically', 'missing absent', 'rename move mv',
        'warning warn', 'ignore gitignore', 'theme scheme', 'folded collapsed', 'validate valid', 'retry attempt'
    ]), ' ') as words
),

rivals as (
    select string_split(unnest([
        'red orange amber yellow green emerald blue purple pink black white', 'stdout stderr', 'ssh https',
        'json yaml toml xml csv', 'md5 sha crc blake', 'ascending descending', 'png jpeg webp svg gif',
        'websocket sse polling', 'hourly daily weekly monthly', 'horizontal vertical', 'gzip zstd brotli', 'npm yarn pnpm bun'
    ]), ' ') as words
),

libraries as (
    select string_split(unnest([
        'postgres postgresql mysql sqlite mongodb redis memcached', 'setuptools hatchling poetry flit', 'jest vitest mocha',
        'pytest unittest', 'webpack vite rollup esbuild parcel', 'mypy pyright', 'ruff pylint', 'eslint biome',
        'playwright cypress selenium puppeteer', 'axios ky superagent', 'requests httpx aiohttp urllib', 'flask fastapi django',
        'react vue svelte', 'zod yup joi', 'argparse typer click docopt', 'bcrypt argon scrypt pbkdf', 'express fastify koa hono',
        'moment dayjs luxon', 'prisma drizzle typeorm sequelize knex', 'redux zustand mobx jotai', 'pandas polars',
        'kafka rabbitmq nats sqs', 'pydantic marshmallow', 'loguru structlog', 'winston pino', 'logrus zap zerolog'
    ]), ' ') as words
)

select word, 'filler' as kind, []::text[] as others from fillers
union all
select word, 'general', [] from general
union all
select unnest(words), 'synonym', words from synonyms
union all
select unnest(words), 'rival', words from rivals
union all
select unnest(words), 'library', words from libraries
