"""Work that SQL cannot do, entering as relations. Each parser is `parse(con, settings) -> rows by relation`."""
