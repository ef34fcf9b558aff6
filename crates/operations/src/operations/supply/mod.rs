pub(super) mod deps;
