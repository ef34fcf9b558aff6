//! The commands that every system has. A function that wraps one is not taken to be used by scripts that do not
//! source it.

const BUILTINS: &str = ". : [ alias bg bind break builtin caller cd command compgen complete compopt continue declare \
    dirs disown echo enable eval exec exit export false fc fg getopts hash help history jobs kill let local logout \
    mapfile popd printf pushd pwd read readarray readonly return set shift shopt source suspend test time times trap \
    true type typeset ulimit umask unalias unset wait";

const COMMON: &str = "awk basename bash cargo cat chmod chown cmake cmp cp curl cut date diff dirname docker du env \
    file find git go grep gzip head helm hostname id install java jq kubectl less ln ls make man mkdir mktemp mv node \
    npm open perl pip ps python python3 readlink realpath rm rmdir rsync ruby scp sed seq sh sleep sort ssh stat sudo \
    tail tar tee timeout touch tr uname uniq wc wget which xargs";

pub(super) fn is_builtin(name: &str) -> bool {
    BUILTINS.split(' ').any(|it| it == name)
}

pub(super) fn is_common(name: &str) -> bool {
    is_builtin(name) || COMMON.split(' ').any(|it| it == name)
}
