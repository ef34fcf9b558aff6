use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Python,
    Jupyter,
    JavaScript,
    TypeScript,
    Vue,
    Svelte,
    Go,
    Rust,
    Java,
    Kotlin,
    CSharp,
    C,
    Cpp,
    Php,
    Ruby,
    Swift,
    Dart,
    Bash,
}

/// Languages that import one another, and so share lookup rules. Names never match across families.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Family {
    Python,
    JavaScript,
    Go,
    Rust,
    Jvm,
    CSharp,
    C,
    Php,
    Ruby,
    Swift,
    Dart,
    Bash,
}

impl Language {
    pub const ALL: [Self; 18] = [
        Self::Python,
        Self::Jupyter,
        Self::JavaScript,
        Self::TypeScript,
        Self::Vue,
        Self::Svelte,
        Self::Go,
        Self::Rust,
        Self::Java,
        Self::Kotlin,
        Self::CSharp,
        Self::C,
        Self::Cpp,
        Self::Php,
        Self::Ruby,
        Self::Swift,
        Self::Dart,
        Self::Bash,
    ];

    pub fn family(self) -> Family {
        match self {
            Self::Python | Self::Jupyter => Family::Python,
            Self::JavaScript | Self::TypeScript | Self::Vue | Self::Svelte => Family::JavaScript,
            Self::Go => Family::Go,
            Self::Rust => Family::Rust,
            Self::Java | Self::Kotlin => Family::Jvm,
            Self::CSharp => Family::CSharp,
            Self::C | Self::Cpp => Family::C,
            Self::Php => Family::Php,
            Self::Ruby => Family::Ruby,
            Self::Swift => Family::Swift,
            Self::Dart => Family::Dart,
            Self::Bash => Family::Bash,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Python => "python",
            Self::Jupyter => "jupyter",
            Self::JavaScript => "javascript",
            Self::TypeScript => "typescript",
            Self::Vue => "vue",
            Self::Svelte => "svelte",
            Self::Go => "go",
            Self::Rust => "rust",
            Self::Java => "java",
            Self::Kotlin => "kotlin",
            Self::CSharp => "csharp",
            Self::C => "c",
            Self::Cpp => "cpp",
            Self::Php => "php",
            Self::Ruby => "ruby",
            Self::Swift => "swift",
            Self::Dart => "dart",
            Self::Bash => "bash",
        }
    }

    /// What stands between a type's name and its member's.
    pub fn separator(self) -> &'static str {
        match self {
            Self::Rust | Self::Cpp | Self::Php => "::",
            _ => ".",
        }
    }
}
