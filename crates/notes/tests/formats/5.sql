CREATE TABLE states (
    id INTEGER PRIMARY KEY,
    fingerprint INTEGER NOT NULL UNIQUE,
    commit_id TEXT,
    is_modified INTEGER NOT NULL,
    imported INTEGER NOT NULL DEFAULT (unixepoch())
) STRICT;
CREATE TABLE coverage (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL,
    state INTEGER NOT NULL REFERENCES states,
    line_hashes BLOB NOT NULL,
    run BLOB NOT NULL,
    missed BLOB NOT NULL,
    UNIQUE (path, state)
) STRICT;
CREATE TABLE test_reports (digest INTEGER PRIMARY KEY) STRICT;
CREATE TABLE test_outcomes (
    path TEXT NOT NULL,
    name TEXT NOT NULL,
    state INTEGER NOT NULL REFERENCES states,
    reported_as TEXT NOT NULL,
    passes INTEGER NOT NULL,
    failures INTEGER NOT NULL,
    PRIMARY KEY (path, name, state, reported_as)
) STRICT, WITHOUT ROWID;
INSERT INTO states VALUES (1, 5, '0123abcd', 0, 1798000000);
INSERT INTO coverage VALUES (1, 'a.py', 1, x'070000000800000009000001', x'0100000003000000', x'02000000');
INSERT INTO test_reports VALUES (12);
INSERT INTO test_outcomes VALUES ('test_a.py', 'A.test_b', 1, 'test_a.A test_b[1]', 2, 1);
CREATE TABLE texts (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL,
    hash INTEGER NOT NULL,
    -- Orders the texts of one path by when their calls were last stored. Null for one that is only called.
    turn INTEGER,
    UNIQUE (path, hash)
) STRICT;
CREATE TABLE settled_calls (
    site INTEGER NOT NULL REFERENCES texts,
    line INTEGER NOT NULL,
    name TEXT NOT NULL,
    is_constructor INTEGER NOT NULL,
    tool TEXT NOT NULL,
    target INTEGER REFERENCES texts,
    target_line INTEGER,
    target_name TEXT NOT NULL,
    package TEXT,
    PRIMARY KEY (site, line, name, is_constructor)
) STRICT, WITHOUT ROWID;
CREATE INDEX settled_calls_by_target ON settled_calls (target, target_line, target_name);
CREATE TABLE settled_revision (id INTEGER PRIMARY KEY CHECK (id = 1), revision INTEGER NOT NULL) STRICT;
INSERT INTO texts VALUES (1, 'a.py', 7, 1), (2, 'b.py', -1, NULL);
INSERT INTO settled_calls VALUES (1, 3, 'save', 0, 'pyright', 2, 9, 'save', NULL);
INSERT INTO settled_calls VALUES (1, 4, 'get', 0, 'pyright', NULL, NULL, 'get', 'requests');
INSERT INTO settled_revision VALUES (1, 42);
CREATE TABLE figures (
    commit_id TEXT NOT NULL,
    scope TEXT NOT NULL,
    method TEXT NOT NULL,
    name TEXT NOT NULL,
    value INTEGER NOT NULL,
    committed INTEGER NOT NULL,
    PRIMARY KEY (commit_id, scope, method, name)
) STRICT, WITHOUT ROWID;
INSERT INTO figures VALUES ('0123abcd', '/src', 'one', 'lines', 120, 1798000000);
CREATE TABLE triage (
    id INTEGER PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    rule TEXT NOT NULL,
    path TEXT NOT NULL,
    verdict TEXT NOT NULL,
    reason TEXT NOT NULL,
    author TEXT NOT NULL,
    decided INTEGER NOT NULL DEFAULT (unixepoch())
) STRICT;
INSERT INTO triage VALUES (1, '00ff', 'weak-hash', 'a.py', 'accepted', 'a checksum', 'test', 1798000000);
CREATE TABLE anchors (
    id TEXT PRIMARY KEY,
    path TEXT NOT NULL,
    file_hash TEXT,
    imprints TEXT NOT NULL
) STRICT;
CREATE INDEX anchors_by_file ON anchors (path, file_hash);
CREATE TABLE lineage (
    heir TEXT NOT NULL,
    origin TEXT NOT NULL,
    relation TEXT NOT NULL,
    author TEXT NOT NULL,
    created INTEGER NOT NULL,
    PRIMARY KEY (heir, origin)
) STRICT;
CREATE TABLE notes (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    subject TEXT,
    predicate TEXT,
    text TEXT NOT NULL,
    source TEXT,
    author TEXT NOT NULL,
    model TEXT,
    created INTEGER NOT NULL,
    conversation TEXT,
    expires INTEGER,
    replaced_by TEXT,
    anchor TEXT,
    place TEXT,
    code TEXT
) STRICT;
CREATE INDEX notes_by_time ON notes (created);
CREATE INDEX notes_by_kind ON notes (kind);
CREATE INDEX notes_by_anchor ON notes (anchor) WHERE anchor IS NOT NULL;
CREATE INDEX notes_by_conversation ON notes (conversation) WHERE conversation IS NOT NULL;
CREATE INDEX notes_by_expiry ON notes (expires) WHERE expires IS NOT NULL;
CREATE INDEX notes_by_successor ON notes (replaced_by) WHERE replaced_by IS NOT NULL;
CREATE TABLE note_keys (
    key INTEGER NOT NULL,
    created INTEGER NOT NULL,
    note INTEGER NOT NULL,
    PRIMARY KEY (key, created, note)
) STRICT, WITHOUT ROWID;
CREATE TABLE reviews (
    id TEXT PRIMARY KEY,
    summary TEXT,
    author TEXT NOT NULL,
    model TEXT,
    commit_id TEXT,
    created INTEGER NOT NULL
) STRICT;
CREATE TABLE comments (
    id TEXT PRIMARY KEY,
    review TEXT NOT NULL,
    severity TEXT NOT NULL,
    category TEXT,
    text TEXT NOT NULL,
    suggestion TEXT,
    anchor TEXT NOT NULL,
    path TEXT NOT NULL,
    line INTEGER NOT NULL,
    trace TEXT NOT NULL
) STRICT;
CREATE INDEX comments_by_review ON comments (review);
CREATE INDEX comments_by_anchor ON comments (anchor);
CREATE TABLE events (
    id TEXT PRIMARY KEY,
    subject TEXT NOT NULL,
    kind TEXT NOT NULL,
    reason TEXT,
    author TEXT NOT NULL,
    created INTEGER NOT NULL
) STRICT;
CREATE INDEX events_by_subject ON events (subject, created);
INSERT INTO "anchors" VALUES('6bfa369434cf','cart.py','06d645cca531e1fe','[{"path":"cart.py","name":"total","own_name":"total","shape":"function","code":13344270807477728608,"size":27,"sketch":[269975289,321344575,350027256,613775898,905284155,961246011,1080425731,1253476568,1304015589,1371025222,1910799052,1960045877,2081302193,2403235975,2639217568,2655759105,2750920004,2766488576,2862233845,2973577850,3419138328,3732007335,3743543390,3808558227,4020693472,4225915452,4285333348],"words":[271400090,2107295466,291620081,4030701121,1436583024,4030701121,1772024200,2943791316,1562624047,2749968240,1457453478],"company":[],"namesakes":[13344270807477728608],"ordinal":0,"rivals":[]}]');
INSERT INTO "comments" VALUES('ddcb7fcb8884','82b647139eb5','high','bug','Refunds are lost','return amount','6bfa369434cf','cart.py',3,'{"lines":[974204481],"before":[3179541230,3278911225],"after":[],"copies":1,"ordinal":0}');
INSERT INTO "events" VALUES('b0744af27ead','df3480de92ab','confirmed',NULL,'test',1798679816094);
INSERT INTO "events" VALUES('11d56d99b154','ddcb7fcb8884','accepted','so they are','test',1798679816478);
INSERT INTO "note_keys" VALUES(-5833929777417004090,1798679816054,245416593363627);
INSERT INTO "note_keys" VALUES(-4330258384315304976,1798679816054,245416593363627);
INSERT INTO "note_keys" VALUES(-2980149110693516452,1798679816054,245416593363627);
INSERT INTO "note_keys" VALUES(-2151720550653452753,1798679816054,245416593363627);
INSERT INTO "note_keys" VALUES(456943992,1798679815955,12529932203697);
INSERT INTO "note_keys" VALUES(996406918,1798679816054,245416593363627);
INSERT INTO "note_keys" VALUES(1158632557,1798679816054,245416593363627);
INSERT INTO "note_keys" VALUES(2026271822,1798679816054,245416593363627);
INSERT INTO "note_keys" VALUES(2146922708,1798679815955,12529932203697);
INSERT INTO "note_keys" VALUES(2242602912,1798679815955,12529932203697);
INSERT INTO "note_keys" VALUES(2354574496,1798679816054,245416593363627);
INSERT INTO "note_keys" VALUES(2891448669,1798679815955,12529932203697);
INSERT INTO "note_keys" VALUES(3109287151,1798679816054,245416593363627);
INSERT INTO "note_keys" VALUES(3450086186,1798679815955,12529932203697);
INSERT INTO "note_keys" VALUES(3669604352,1798679816054,245416593363627);
INSERT INTO "notes" VALUES('0b655a2876b1','note',NULL,NULL,'Never negative','ticket 7','test',NULL,1798679815955,NULL,NULL,NULL,'6bfa369434cf','cart.py:total','b9305f9932533560');
INSERT INTO "notes" VALUES('ee6e507b1329','fact','billing','runs on','MySQL',NULL,'test',NULL,1798679816015,NULL,NULL,'df3480de92ab',NULL,NULL,NULL);
INSERT INTO "notes" VALUES('df3480de92ab','fact','billing','runs on','PostgreSQL',NULL,'test',NULL,1798679816054,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "reviews" VALUES('82b647139eb5',NULL,'test',NULL,NULL,1798679816145);
INSERT INTO lineage VALUES('00000000000a','00000000000b','split','test',1798679816000);
PRAGMA user_version = 5;
