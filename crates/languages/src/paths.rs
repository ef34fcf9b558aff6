//! Paths within a repository.

pub(crate) fn in_folder(folder: &str, name: &str) -> String {
    if folder.is_empty() || name.is_empty() {
        [folder, name].concat()
    } else {
        [folder, "/", name].concat()
    }
}
