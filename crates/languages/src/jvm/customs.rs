//! Maven and Gradle, and the libraries that matter.

use callweave_facts::{Language, file_name, folders_from};
use callweave_resolve::Tree;

use super::modules::{GRADLE, MAVEN, source_set};
use crate::customs::{Command, Customs, Hazard, Plan, TestName, lists, nearest, text_of};
use crate::paths::in_folder;

pub(super) static CUSTOMS: Customs = Customs {
    checks,
    opens_member: |language, head, is_same_package| match language {
        Language::Java => is_same_package,
        _ => lists(head, "internal"),
    },
    set_ups: &[
        "setUp",
        "setup",
        "before",
        "beforeEach",
        "beforeAll",
        "setUpClass",
    ],
    is_implicit: |name| {
        const CALLED: &str = "main toString equals hashCode compareTo close iterator finalize readObject writeObject \
            readResolve writeReplace invoke getValue setValue";
        CALLED.split_whitespace().any(|it| it == name)
    },
    is_standard: |package| {
        matches!(
            package.split('.').next(),
            Some("" | "java" | "javax" | "kotlin")
        )
    },
    is_internal: |facts| {
        facts
            .path
            .split('/')
            .any(|it| it == "internal" || it == "impl")
    },
    hazards: &[
        (
            Hazard::Execution,
            "java.lang:Runtime.exec java.lang:ProcessBuilder javax.script",
        ),
        (
            Hazard::Sql,
            "java.sql javax.sql org.springframework.jdbc.core jakarta.persistence:EntityManager javax.persistence:EntityManager",
        ),
        (
            Hazard::Deserialisation,
            "java.io:ObjectInputStream java.beans:XMLDecoder org.yaml.snakeyaml:Yaml",
        ),
        (
            Hazard::Cryptography,
            "java.security javax.crypto javax.net.ssl",
        ),
        (
            Hazard::Deletion,
            "java.io:File.delete java.nio.file:Files.delete java.nio.file:Files.deleteIfExists",
        ),
    ],
    logging: "org.slf4j java.util.logging org.apache.logging.log4j org.apache.commons.logging android.util:Log",
    ..Customs::usual(plan)
};

/// A build tool, run from the top of its build, and the module around a file.
struct Build<'p> {
    top: &'p str,
    module: &'p str,
    is_gradle: bool,
}

impl<'p> Build<'p> {
    fn around(tree: &dyn Tree, path: &'p str) -> Self {
        let home = nearest(tree, path, &[GRADLE[0], GRADLE[1], MAVEN]).unwrap_or_default();
        let has = |folder: &str, name: &str| tree.file(&in_folder(folder, name)).is_some();
        let settings = nearest(tree, path, &["settings.gradle.kts", "settings.gradle"]);
        let is_gradle =
            !has(home, MAVEN) && (settings.is_some() || GRADLE.iter().any(|it| has(home, it)));
        let top = match is_gradle {
            true => settings,
            false => folders_from(home)
                .filter(|it| text_of(tree, it, MAVEN).is_some_and(|it| it.contains("<module>")))
                .last(),
        };
        let top = top.filter(|it| it.len() <= home.len()).unwrap_or(home);
        Self {
            top,
            module: home[top.len()..].trim_start_matches('/'),
            is_gradle,
        }
    }

    fn command(&self, tree: &dyn Tree, task: &str) -> Command {
        let (wrapper, tool) = if self.is_gradle {
            ("gradlew", "gradle")
        } else {
            ("mvnw", "mvn")
        };
        let has_wrapper = tree.file(&in_folder(self.top, wrapper)).is_some();
        let command = Command::new(
            self.top,
            &if has_wrapper {
                format!("./{wrapper}")
            } else {
                tool.to_owned()
            },
        );
        match (self.is_gradle, self.module) {
            (_, "") => command.with(task),
            (true, module) => command.with(format!(":{}:{task}", module.replace('/', ":"))),
            (false, module) => command
                .with(task)
                .with(format!("--projects={module}"))
                .with("--also-make"),
        }
    }
}

fn plan(tree: &dyn Tree, test: &TestName<'_>) -> Plan {
    let build = Build::around(tree, test.path);
    let stem = file_name(test.path).split('.').next().unwrap_or_default();
    let (class, method) = match test.names.split_last() {
        Some((method, classes)) if !classes.is_empty() => (classes.join("$"), Some(*method)),
        only => (only.map_or(stem, |it| it.0).to_owned(), None),
    };
    if build.is_gradle {
        let set = source_set(test.path)
            .map(|it| it.1)
            .filter(|it| it.ends_with("Test") && !it.starts_with("android"));
        let is_android = text_of(
            tree,
            &in_folder(build.top, build.module),
            "src/main/AndroidManifest.xml",
        )
        .is_some();
        let task = match set {
            Some("commonTest") => "jvmTest",
            Some(set) => set,
            None if is_android => "testDebugUnitTest",
            None => "test",
        };
        return Plan {
            runner: "gradle",
            suite: build.command(tree, task),
            command: build.command(tree, task),
            selector: Some(method.map_or(class.clone(), |it| format!("{class}.{it}"))),
            select: |names| {
                names
                    .into_iter()
                    .flat_map(|it| ["--tests".to_owned(), it])
                    .collect()
            },
        };
    }
    let mut command = build.command(tree, "test");
    if !build.module.is_empty() {
        // The modules that are built along with this one have none of its tests.
        command = command.with("-Dsurefire.failIfNoSpecifiedTests=false");
    }
    Plan {
        runner: "maven",
        suite: build.command(tree, "test"),
        command,
        selector: Some(method.map_or(class.clone(), |it| format!("{class}#{it}"))),
        select: |names| vec![format!("-Dtest={}", names.join(","))],
    }
}

fn checks(tree: &dyn Tree, path: &str) -> Vec<Command> {
    let build = Build::around(tree, path);
    let has_build = nearest(tree, path, &[GRADLE[0], GRADLE[1], MAVEN]).is_some();
    Vec::from_iter(has_build.then(|| {
        build.command(
            tree,
            if build.is_gradle {
                "assemble"
            } else {
                "test-compile"
            },
        )
    }))
}
