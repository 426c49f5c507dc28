-- One row per tag and a word that earns it: those of rules/tables/tags.toml, and `[knowledge.tags]` of the config file.
select tag, word, is_built_in from added.tag_words
