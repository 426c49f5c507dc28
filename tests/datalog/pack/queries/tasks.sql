from given.tasks
