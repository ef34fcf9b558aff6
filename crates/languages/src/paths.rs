//! Paths within a repository.

pub(crate) fn in_folder(folder: &str, name: &str) -> String {
    if folder.is_empty() || name.is_empty() {
        [folder, name].concat()
    } else {
        [folder, "/", name].concat()
    }
}

/// How many folders one must leave, and then enter, to get from one file to another. Leaving counts for more.
pub(crate) fn steps_apart(from: &str, to: &str) -> u32 {
    const LEAVING: usize = 16;
    let [from, to] = [from, to].map(|it| {
        callweave_facts::folder_of(it)
            .split('/')
            .filter(|it| !it.is_empty())
    });
    let shared = from
        .clone()
        .zip(to.clone())
        .take_while(|it| it.0 == it.1)
        .count();
    (LEAVING * (from.count() - shared) + (to.count() - shared)) as u32
}
