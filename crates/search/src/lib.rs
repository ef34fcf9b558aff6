//! Internal to Callweave: finding code by words and names
