//! What reads and sets variables in each family of languages.
//!
//! Names are joined by dots, whatever the language puts between them. A call, a subscript and a member are alike.

use callweave_facts::Family;

use super::Access;

struct Accessors {
    reads: &'static str,
    sets: &'static str,
    /// Those of well-known libraries, and names that by custom hold the environment.
    likely: &'static str,
}

const fn accessors(reads: &'static str, sets: &'static str, likely: &'static str) -> Accessors {
    Accessors {
        reads,
        sets,
        likely,
    }
}

fn of(family: Family) -> Accessors {
    match family {
        Family::Python => accessors(
            "os.environ os.environ.get os.environ.pop os.getenv os.environb os.environb.get os.getenvb",
            "os.environ.setdefault os.putenv monkeypatch.setenv",
            "environ environ.get getenv env env.get env.str env.bool env.int env.float env.list env.dict env.json env.url \
             env.path env.db env.db_url env.cache config decouple.config",
        ),
        Family::JavaScript => accessors(
            "process.env import.meta.env Deno.env.get Bun.env",
            "Deno.env.set vi.stubEnv",
            "env envVars configService.get configService.getOrThrow env.get",
        ),
        Family::Go => accessors(
            "os.Getenv os.LookupEnv syscall.Getenv",
            "os.Setenv t.Setenv b.Setenv tb.Setenv",
            "viper.BindEnv viper.Get viper.GetString viper.GetInt viper.GetBool viper.GetDuration",
        ),
        Family::Rust => accessors(
            "env.var env.var_os env! option_env! dotenv.var dotenvy.var dotenv!",
            "env.set_var",
            "",
        ),
        Family::Jvm => accessors(
            "System.getenv System.getenv.get System.getenv.getOrDefault",
            "",
            "dotenv dotenv.get env env.get",
        ),
        Family::CSharp => accessors(
            "Environment.GetEnvironmentVariable",
            "Environment.SetEnvironmentVariable",
            "Configuration configuration _configuration config Configuration.GetValue configuration.GetValue",
        ),
        Family::C => accessors(
            "getenv secure_getenv _wgetenv GetEnvironmentVariable GetEnvironmentVariableA GetEnvironmentVariableW qgetenv \
             g_getenv",
            "setenv putenv _putenv _putenv_s SetEnvironmentVariable SetEnvironmentVariableA SetEnvironmentVariableW qputenv",
            "",
        ),
        Family::Php => accessors("getenv _ENV env Env.get", "putenv", "_SERVER"),
        Family::Ruby => accessors(
            "ENV ENV.fetch ENV.key? ENV.has_key? ENV.include? ENV.delete",
            "ENV.store",
            "",
        ),
        Family::Swift => accessors(
            "processInfo.environment getenv Environment.get",
            "setenv",
            "environment env",
        ),
        Family::Dart => accessors(
            "Platform.environment Platform.environment.containsKey String.fromEnvironment int.fromEnvironment \
             bool.fromEnvironment",
            "",
            "dotenv.env dotenv.get env",
        ),
        Family::Bash => accessors("", "", ""),
    }
}

/// What an expression that ends as `spelled` does with the name that it is given, and whether that is certain.
pub(super) fn access_of(family: Family, spelled: &str) -> Option<(Access, bool)> {
    let Accessors {
        reads,
        sets,
        likely,
    } = of(family);
    // A bare name, such as `getenv`, is another function when it is some object's.
    let is_certain = |name: &str| {
        let start = spelled.strip_suffix(name);
        start.is_some_and(|it| {
            it.is_empty() || it == "std." || it.ends_with('.') && name.contains('.')
        })
    };
    let is_likely = |name: &str| {
        spelled
            .strip_suffix(name)
            .is_some_and(|it| it.is_empty() || it.ends_with('.') && name != "config")
    };
    if reads.split_whitespace().any(is_certain) {
        Some((Access::Read, true))
    } else if sets.split_whitespace().any(is_certain) {
        Some((Access::Set, true))
    } else if family == Family::Rust && spelled.ends_with(".env") {
        Some((Access::Set, false))
    } else {
        likely
            .split_whitespace()
            .any(is_likely)
            .then_some((Access::Read, false))
    }
}

/// Whether some code holds a way of reading variables that is certain.
pub(super) fn reads_variables(family: Family, code: &str) -> bool {
    let code = dotted(code);
    let mut names = of(family)
        .reads
        .split_whitespace()
        .chain((family == Family::Python).then_some("getenv"));
    names.any(|it| callweave_impact::whole_words(&code, it).next().is_some())
}

pub(super) fn dotted(code: &str) -> String {
    let joined = ["::", "->", "?.", "\\"]
        .iter()
        .fold(code.replace("()", ""), |text, it| text.replace(it, "."));
    joined.replace('$', "")
}
