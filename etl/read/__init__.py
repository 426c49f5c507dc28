"""From transcript bytes to rows. Nothing here touches the store."""
