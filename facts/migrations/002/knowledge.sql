-- The reviews, feedback and keys of an entry whose evidence was forgotten, until a claim says the same again.
-- There is a row for each wording that the entry had, and only that wording finds and opens it.
create table added.sealed_verdicts (
    lookup blob not null,
    sealed blob not null
);

-- The built-in tags are kept beside those of the config file, so that the views work from plain DuckDB.
alter table added.tag_words add column is_built_in boolean default false;
