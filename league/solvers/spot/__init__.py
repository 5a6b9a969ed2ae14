"""Turn and river spots of hold'em, solved over every hand and every river card."""
