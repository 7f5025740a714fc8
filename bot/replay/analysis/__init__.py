"""Why a game went as it did, and how an agent tends to lose."""
