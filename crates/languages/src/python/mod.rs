use crate::Support;

pub(crate) static SUPPORT: Support = Support {
    extensions: &[],
    extract: |path, language, text| callweave_facts::Builder::new(path, language, text).finish(),
    rules: || unreachable!("the family claims no files"),
    is_test_path: |_| false,
};
