-- One row per spec that `etl drift` has checked, with the options of its latest check. A NULL project is every project.
create table added.specs (
    spec_path text not null,
    project text,
    since timestamp,
    epic text,
    markdown text not null
);

-- One row per requirement of a remembered spec.
create table archived.spec_requirements (
    spec_path text not null,
    project text,
    line integer not null,
    text text not null,
    lead text not null,
    is_in_scope boolean not null,
    code text not null
);

-- One row per place where the checkout last held a name that a spec uses. A NULL path says that it held it nowhere.
create table archived.spec_sightings (
    spec_path text not null,
    project text,
    name text not null,
    path text,
    line integer,
    passage text
);
