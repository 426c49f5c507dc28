from local_facts
