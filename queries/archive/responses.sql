-- One row per API response read on this machine, without a price.
select * from derived.responses
