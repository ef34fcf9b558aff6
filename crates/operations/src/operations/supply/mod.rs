mod advisories;
pub(super) mod deps;
pub(super) mod licenses;
pub(super) mod sbom;
