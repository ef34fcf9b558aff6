//! What Ruby's projects do by custom, and the libraries that matter.

use callweave_facts::file_name;
use callweave_resolve::Tree;

use super::lists;
use super::runners::{bundled, plan};
use crate::customs::{Command, Customs, Hazard, Unseen, nearest};

const IMPLICIT: &str = "initialize initialize_copy initialize_dup to_s to_str to_a to_ary to_h to_hash to_i to_int to_proc \
    inspect hash eql? == === <=> each call coerce method_missing respond_to_missing? const_missing included extended \
    prepended inherited method_added marshal_dump marshal_load deconstruct deconstruct_keys as_json to_json to_param";

const STANDARD: &str = "ruby base64 benchmark bigdecimal cgi csv date delegate digest english erb etc fileutils forwardable io \
    ipaddr json logger monitor net open3 openssl optparse ostruct pathname pp securerandom set shellwords singleton \
    socket stringio strscan tempfile time timeout tmpdir uri yaml zlib";

pub(super) static CUSTOMS: Customs = Customs {
    checks,
    is_collected: |test, _| {
        let name = file_name(test.path);
        name.ends_with("_spec.rb")
            || name.ends_with("_test.rb")
            || ((name.starts_with("test_") || name.starts_with("spec_"))
                && !name.ends_with("_helper.rb"))
    },
    set_ups: &[
        "setup",
        "teardown",
        "before",
        "after",
        "around",
        "background",
    ],
    unseen: Unseen::Globals,
    is_implicit: |name| lists(IMPLICIT, name),
    is_standard: |package| package.is_empty() || lists(STANDARD, package),
    // A private method is for subclasses and mixins too.
    guards_members: false,
    hazards: &[
        (
            Hazard::Execution,
            "ruby:Object.system ruby:Object.exec ruby:Object.spawn ruby:Object.eval :Kernel.system :Open3 :IO.popen :Process.spawn",
        ),
        (
            Hazard::Sql,
            ":ActiveRecord.Base.connection :ActiveRecord.Base.find_by_sql :Arel.sql :PG :Mysql2 :SQLite3",
        ),
        (
            Hazard::Deserialisation,
            ":Marshal.load :YAML.load :YAML.unsafe_load :Psych.unsafe_load",
        ),
        (Hazard::Cryptography, ":OpenSSL :Digest :BCrypt :JWT"),
        (
            Hazard::Deletion,
            ":File.delete :File.unlink :FileUtils.rm :FileUtils.rm_f :FileUtils.rm_r :FileUtils.rm_rf :Dir.rmdir",
        ),
    ],
    logging: ":Logger :Rails.logger",
    ..Customs::usual(plan)
};

fn checks(tree: &dyn Tree, path: &str) -> Vec<Command> {
    let linters = [(".standard.yml", "standardrb"), (".rubocop.yml", "rubocop")];
    let linter = linters.iter().find_map(|(settings, linter)| {
        Some(bundled(tree, nearest(tree, path, &[settings])?, linter))
    });
    Vec::from_iter(linter)
}
