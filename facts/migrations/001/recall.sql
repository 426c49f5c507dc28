-- One row per verdict on a knowledge entry, under the key that the entry had then.
create table added.feedback (
    key text not null,
    project text,
    verdict text not null,  -- helpful or harmful
    ts timestamp not null
);
