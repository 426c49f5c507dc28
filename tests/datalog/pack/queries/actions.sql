from given.actions
