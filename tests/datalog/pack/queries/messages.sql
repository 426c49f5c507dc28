from given.messages
