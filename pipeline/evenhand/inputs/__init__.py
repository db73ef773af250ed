"""The one reader of users' files. What cannot be read with certainty is refused, never guessed."""
