-- One row per tag and a word that earns it. `[knowledge.tags]` in the config file adds rows.
with built_in (tag, words) as (
    values
        ('auth', ['auth', 'oauth', 'jwt', 'session', 'login', 'token']),
        ('database', ['database', 'postgres', 'sql', 'migration', 'query', 'index']),
        ('react', ['react', 'component', 'hook', 'state', 'render']),
        ('api', ['api', 'endpoint', 'request', 'response', 'rest', 'graphql']),
        ('testing', ['test', 'spec', 'fixture', 'mock', 'assert']),
        ('performance', ['performance', 'memory', 'cache', 'n+1', 'slow', 'optimize']),
        ('devops', ['deploy', 'ci', 'docker', 'build', 'pipeline']),
        ('config', ['config', 'env', 'settings', 'environment']),
        ('security', ['security', 'xss', 'csrf', 'injection', 'vulnerability']),
        ('frontend', ['css', 'style', 'layout', 'responsive', 'tailwind']),
        ('errors', ['error', 'exception', 'crash', 'timeout', 'retry']),
        ('git', ['git', 'branch', 'merge', 'rebase', 'worktree'])
)

select tag, unnest(words) as word, true as is_built_in from built_in
union all
select tag, word, false from added.tag_words
