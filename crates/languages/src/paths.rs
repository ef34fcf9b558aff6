//! Walking the folders of a repository.

use callweave_facts::folder_of;

/// `folder`, then each folder that holds it, ending with the root.
pub(crate) fn folders_from(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |&it| (!it.is_empty()).then(|| folder_of(it)))
}

pub(crate) fn in_folder(folder: &str, name: &str) -> String {
    if folder.is_empty() || name.is_empty() {
        [folder, name].concat()
    } else {
        [folder, "/", name].concat()
    }
}
