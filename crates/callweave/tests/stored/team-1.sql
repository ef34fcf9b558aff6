-- A database of format 1, as pg_dump gave its public schema. It is never edited.
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET client_min_messages = warning;
CREATE SCHEMA public;
CREATE TABLE public.accounts (
    id bigint NOT NULL,
    org bigint NOT NULL,
    name text NOT NULL,
    role bigint NOT NULL,
    password text,
    subject text,
    failures bigint DEFAULT 0 NOT NULL,
    failed timestamp with time zone
);
CREATE TABLE public.grants (
    repo bigint NOT NULL,
    account bigint,
    team bigint,
    role bigint NOT NULL,
    CONSTRAINT grants_check CHECK (((account IS NULL) <> (team IS NULL)))
);
CREATE TABLE public.keys (
    id bigint NOT NULL,
    account bigint NOT NULL,
    label text NOT NULL,
    hash text NOT NULL,
    is_session boolean NOT NULL,
    role bigint NOT NULL,
    repos bigint[],
    expires timestamp with time zone NOT NULL,
    is_revoked boolean DEFAULT false NOT NULL
);
CREATE TABLE public.members (
    account bigint NOT NULL,
    team bigint NOT NULL
);
CREATE TABLE public.repos (
    id bigint NOT NULL,
    org bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    url text NOT NULL,
    branch text,
    token text,
    webhook text,
    minutes bigint NOT NULL,
    assists boolean DEFAULT false NOT NULL,
    is_paused boolean DEFAULT false NOT NULL,
    due timestamp with time zone DEFAULT now() NOT NULL,
    is_queued boolean DEFAULT false NOT NULL,
    turn bigint DEFAULT 0 NOT NULL,
    published_turn bigint DEFAULT 0 NOT NULL,
    basis text,
    published bigint,
    problem text
);
CREATE FUNCTION public.rights(of_org bigint, of_key bigint) RETURNS TABLE(repo bigint, role bigint)
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT repos.id,
         CASE
             WHEN (rights.of_key IS NULL) THEN (3)::bigint
             ELSE COALESCE(( SELECT LEAST(keys.role, GREATEST(accounts.role, ( SELECT max(grants.role) AS max
                        FROM public.grants
                       WHERE ((grants.repo = repos.id) AND ((grants.account = accounts.id) OR (grants.team IN ( SELECT members.team
                                FROM public.members
                               WHERE (members.account = accounts.id)))))))) AS "least"
                FROM (public.keys
                  JOIN public.accounts ON ((accounts.id = keys.account)))
               WHERE ((keys.id = rights.of_key) AND (accounts.org = repos.org) AND ((keys.repos IS NULL) OR (repos.id = ANY (keys.repos))))), (0)::bigint)
         END AS "coalesce"
    FROM public.repos
   WHERE (repos.org = rights.of_org);
END;
CREATE FUNCTION public.role_name(role bigint) RETURNS text
    LANGUAGE sql IMMUTABLE
    RETURN (ARRAY['none'::text, 'viewer'::text, 'member'::text, 'admin'::text])[(role + 1)];
CREATE FUNCTION public.shown(moment timestamp with time zone) RETURNS text
    LANGUAGE sql STABLE
    RETURN to_char((moment AT TIME ZONE 'UTC'::text), 'YYYY-MM-DD"T"HH24:MI:SS"Z"'::text);
CREATE FUNCTION public.this_repo() RETURNS bigint
    LANGUAGE sql STABLE
    RETURN (current_setting('callweave.repo'::text))::bigint;
ALTER TABLE public.accounts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.accounts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.all_anchors (
    repo bigint DEFAULT public.this_repo() NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    path text NOT NULL COLLATE pg_catalog."C",
    file_hash text COLLATE pg_catalog."C",
    imprints text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.all_comments (
    repo bigint DEFAULT public.this_repo() NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    review text NOT NULL COLLATE pg_catalog."C",
    severity text NOT NULL COLLATE pg_catalog."C",
    category text COLLATE pg_catalog."C",
    text text NOT NULL COLLATE pg_catalog."C",
    suggestion text COLLATE pg_catalog."C",
    anchor text NOT NULL COLLATE pg_catalog."C",
    path text NOT NULL COLLATE pg_catalog."C",
    line bigint NOT NULL,
    trace text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.all_events (
    repo bigint DEFAULT public.this_repo() NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    reason text COLLATE pg_catalog."C",
    author text NOT NULL COLLATE pg_catalog."C",
    created bigint NOT NULL
);
CREATE TABLE public.all_lineage (
    repo bigint DEFAULT public.this_repo() NOT NULL,
    heir text NOT NULL COLLATE pg_catalog."C",
    origin text NOT NULL COLLATE pg_catalog."C",
    relation text NOT NULL COLLATE pg_catalog."C",
    author text NOT NULL COLLATE pg_catalog."C",
    created bigint NOT NULL
);
CREATE TABLE public.all_note_keys (
    repo bigint DEFAULT public.this_repo() NOT NULL,
    key bigint NOT NULL,
    created bigint NOT NULL,
    note bigint NOT NULL
);
CREATE TABLE public.all_notes (
    repo bigint DEFAULT public.this_repo() NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    subject text COLLATE pg_catalog."C",
    predicate text COLLATE pg_catalog."C",
    text text NOT NULL COLLATE pg_catalog."C",
    source text COLLATE pg_catalog."C",
    author text NOT NULL COLLATE pg_catalog."C",
    model text COLLATE pg_catalog."C",
    created bigint NOT NULL,
    conversation text COLLATE pg_catalog."C",
    expires bigint,
    replaced_by text COLLATE pg_catalog."C",
    anchor text COLLATE pg_catalog."C",
    place text COLLATE pg_catalog."C",
    code text COLLATE pg_catalog."C"
);
CREATE TABLE public.all_reviews (
    repo bigint DEFAULT public.this_repo() NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    summary text COLLATE pg_catalog."C",
    author text NOT NULL COLLATE pg_catalog."C",
    model text COLLATE pg_catalog."C",
    commit_id text COLLATE pg_catalog."C",
    created bigint NOT NULL
);
CREATE TABLE public.all_triage (
    repo bigint DEFAULT public.this_repo() NOT NULL,
    id bigint NOT NULL,
    fingerprint text NOT NULL COLLATE pg_catalog."C",
    rule text NOT NULL COLLATE pg_catalog."C",
    path text NOT NULL COLLATE pg_catalog."C",
    verdict text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL COLLATE pg_catalog."C",
    author text NOT NULL COLLATE pg_catalog."C",
    decided bigint NOT NULL
);
ALTER TABLE public.all_triage ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.all_triage_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE VIEW public.anchors AS
 SELECT id,
    path,
    file_hash,
    imprints
   FROM public.all_anchors
  WHERE (repo = public.this_repo());
CREATE TABLE public.approvals (
    repo bigint NOT NULL,
    id text NOT NULL,
    actor text NOT NULL
);
CREATE TABLE public.audit (
    id bigint NOT NULL,
    "time" timestamp with time zone DEFAULT now() NOT NULL,
    org bigint,
    actor text NOT NULL,
    action text NOT NULL,
    arguments text NOT NULL,
    outcome text NOT NULL
);
ALTER TABLE public.audit ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.audit_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.calls (
    id bigint NOT NULL,
    "time" timestamp with time zone NOT NULL,
    org bigint NOT NULL,
    account bigint NOT NULL,
    key bigint NOT NULL,
    actor text NOT NULL,
    conversation text NOT NULL,
    repo text,
    operation text NOT NULL,
    arguments text NOT NULL,
    outcome text NOT NULL,
    ms bigint NOT NULL,
    tokens bigint NOT NULL
);
ALTER TABLE public.calls ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.calls_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.claims (
    repo bigint NOT NULL,
    id text NOT NULL,
    kind text NOT NULL,
    file text NOT NULL,
    line bigint NOT NULL,
    text text NOT NULL
);
CREATE VIEW public.comments AS
 SELECT id,
    review,
    severity,
    category,
    text,
    suggestion,
    anchor,
    path,
    line,
    trace
   FROM public.all_comments
  WHERE (repo = public.this_repo());
CREATE VIEW public.events AS
 SELECT id,
    subject,
    kind,
    reason,
    author,
    created
   FROM public.all_events
  WHERE (repo = public.this_repo());
CREATE TABLE public.format (
    version bigint NOT NULL,
    identity text DEFAULT gen_random_uuid() NOT NULL
);
ALTER TABLE public.keys ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.keys_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE VIEW public.lineage AS
 SELECT heir,
    origin,
    relation,
    author,
    created
   FROM public.all_lineage
  WHERE (repo = public.this_repo());
CREATE TABLE public.litter (
    object text NOT NULL,
    due timestamp with time zone NOT NULL
);
CREATE VIEW public.note_keys AS
 SELECT key,
    created,
    note
   FROM public.all_note_keys
  WHERE (repo = public.this_repo());
CREATE TABLE public.note_revisions (
    repo bigint NOT NULL,
    revision bigint NOT NULL
);
CREATE VIEW public.notes AS
 SELECT id,
    kind,
    subject,
    predicate,
    text,
    source,
    author,
    model,
    created,
    conversation,
    expires,
    replaced_by,
    anchor,
    place,
    code
   FROM public.all_notes
  WHERE (repo = public.this_repo());
CREATE TABLE public.orgs (
    id bigint NOT NULL,
    name text NOT NULL
);
ALTER TABLE public.orgs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.orgs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.packages (
    repo bigint NOT NULL,
    ecosystem text NOT NULL,
    package text NOT NULL,
    version text NOT NULL,
    file text NOT NULL,
    line bigint NOT NULL,
    direct boolean
);
CREATE TABLE public.prints (
    repo bigint NOT NULL,
    print bigint NOT NULL,
    lines bigint NOT NULL,
    file text NOT NULL,
    line bigint NOT NULL,
    name text NOT NULL
);
ALTER TABLE public.repos ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.repos_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.requests (
    repo bigint NOT NULL,
    method text,
    path text NOT NULL,
    file text NOT NULL,
    line bigint NOT NULL,
    text text NOT NULL
);
CREATE VIEW public.reviews AS
 SELECT id,
    summary,
    author,
    model,
    commit_id,
    created
   FROM public.all_reviews
  WHERE (repo = public.this_repo());
CREATE TABLE public.symbols (
    repo bigint NOT NULL,
    file text NOT NULL,
    line bigint NOT NULL,
    name text NOT NULL,
    folded text NOT NULL,
    kind text NOT NULL,
    signature text NOT NULL,
    summary text NOT NULL,
    name_words bigint[] NOT NULL,
    words bigint[] NOT NULL,
    users bigint NOT NULL,
    meaning bigint NOT NULL
);
CREATE TABLE public.syncs (
    id bigint NOT NULL,
    repo bigint NOT NULL,
    "time" timestamp with time zone DEFAULT now() NOT NULL,
    ms bigint NOT NULL,
    commit text,
    object text,
    digest text,
    bytes bigint,
    report jsonb,
    standing jsonb,
    figures jsonb,
    problem text
);
ALTER TABLE public.syncs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.syncs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.teams (
    id bigint NOT NULL,
    org bigint NOT NULL,
    name text NOT NULL
);
ALTER TABLE public.teams ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.teams_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE VIEW public.triage AS
 SELECT id,
    fingerprint,
    rule,
    path,
    verdict,
    reason,
    author,
    decided
   FROM public.all_triage
  WHERE (repo = public.this_repo());
CREATE TABLE public.uses (
    repo bigint NOT NULL,
    package text NOT NULL,
    stem text NOT NULL,
    name text NOT NULL,
    file text NOT NULL,
    line bigint NOT NULL,
    within text,
    text text NOT NULL
);
INSERT INTO public.accounts OVERRIDING SYSTEM VALUE VALUES
	(1, 1, 'ada', 3, NULL, NULL, 0, NULL),
	(2, 1, 'bo', 1, '$argon2id$v=19$m=19456,t=2,p=1$v4ny3r98ju+7oEF7vJthqw$5UCTBmDb52+HFwDeGjuAJCvCC6ZzXe3atBS2NSqSqnU', NULL, 0, NULL);
INSERT INTO public.all_anchors VALUES
	(2, '29644e5ff41e', 'app.py', '78d472e4b9415a7e', '[{"path":"app.py","name":"total","own_name":"total","step":0,"shape":"function","code":13027717790895416693,"size":8,"sketch":[580228508,1244107485,1253476568,2071165168,2393460096,2910693952,3397638560,3622159598],"words":[2107295466,1623855213,1772024200,2749968240],"company":[437241632,4199118075],"namesakes":[13027717790895416693],"ordinal":0,"rivals":[]}]');
INSERT INTO public.all_comments VALUES
	(2, '7bdb27c4d83f', '38d583f74b56', 'medium', NULL, 'Name the rows', NULL, '29644e5ff41e', 'app.py', 7, '{"lines":[3198573726],"before":[2581096933,953390274,953390274],"after":[953390274,953390274,1747228153],"copies":1,"ordinal":0,"code":13027717790895416693,"is_telling":false}');
INSERT INTO public.all_note_keys VALUES
	(2, 350076857, 1798699510131, 13315782653389),
	(2, 437241632, 1798699510131, 13315782653389),
	(2, 1457453478, 1798699510131, 13315782653389),
	(2, 2146922708, 1798699510131, 13315782653389),
	(2, 2242602912, 1798699510131, 13315782653389);
INSERT INTO public.all_notes VALUES
	(2, '0c1c527eb5cd', 'note', NULL, NULL, 'In cents', NULL, 'ada, through an API client', NULL, 1798699510131, NULL, NULL, NULL, '29644e5ff41e', 'app.py:total', 'b4cbc04e985ba575');
INSERT INTO public.all_reviews VALUES
	(2, '38d583f74b56', NULL, 'ada, through an API client', NULL, '8e4efe1e907344f1673515df01bc48a2ecd1e840', 1798699513998);
INSERT INTO public.all_triage OVERRIDING SYSTEM VALUE VALUES
	(2, 1, '10c0c516f2dbde29', 'tls-check-off', 'till.py', 'accepted', 'A test rig', 'ada, through an API client', 1798699514);
INSERT INTO public.approvals VALUES
	(2, '3ebd570f2e3929721991f57c58606c1b', '(operator)');
INSERT INTO public.audit OVERRIDING SYSTEM VALUE VALUES
	(1, '2026-12-31 06:45:08.132112+00', NULL, '(operator)', 'org add', 'name="acme"', 'done'),
	(2, '2026-12-31 06:45:08.27674+00', 1, '(operator)', 'repo add', 'url="http://127.0.0.1:37675/money" minutes=0', 'done'),
	(3, '2026-12-31 06:45:08.348843+00', 1, '(operator)', 'repo add', 'url="http://127.0.0.1:37675/shop" minutes=0', 'done'),
	(4, '2026-12-31 06:45:08.446579+00', 1, '(operator)', 'user add', 'name="ada" role="admin"', 'done'),
	(5, '2026-12-31 06:45:08.510973+00', 1, '(operator)', 'key add', 'label="test" role="admin" user="ada"', 'done'),
	(6, '2026-12-31 06:45:10.146339+00', 1, 'ada', 'remember', 'repo="shop" text=… on="total"', 'done'),
	(7, '2026-12-31 06:45:10.252953+00', NULL, '(operator)', 'org add', 'name="other"', 'done'),
	(8, '2026-12-31 06:45:10.395371+00', 1, '(operator)', 'user add', 'name="bo" password=…', 'done'),
	(9, '2026-12-31 06:45:10.503365+00', 1, '(operator)', 'user set', 'name="bo" role="viewer"', 'done'),
	(10, '2026-12-31 06:45:10.57245+00', 1, '(operator)', 'team add', 'name="billing"', 'done'),
	(11, '2026-12-31 06:45:10.647158+00', 1, '(operator)', 'team join', 'team="billing" user="bo"', 'done'),
	(12, '2026-12-31 06:45:10.726854+00', 1, '(operator)', 'role set', 'repo="shop" role="member" team="billing"', 'done'),
	(13, '2026-12-31 06:45:10.795342+00', 1, '(operator)', 'key add', 'label="CI" role="viewer" repos=["shop"] user="bo"', 'done'),
	(14, '2026-12-31 06:45:11.055582+00', 1, '(operator)', 'repo set', 'repo="shop" branch="main"', 'done'),
	(15, '2026-12-31 06:45:11.619484+00', 1, '(operator)', 'repo webhook', 'repo="shop"', 'done'),
	(16, '2026-12-31 06:45:11.696149+00', 1, '(operator)', 'repo sync', 'repo="shop"', 'done'),
	(17, '2026-12-31 06:45:12.251359+00', 1, '(operator)', 'exclusion approve', 'repo="shop" id="3ebd570f2e3929721991f57c58606c1b"', 'done'),
	(18, '2026-12-31 06:45:14.004932+00', 1, 'ada', 'comments', 'repo="shop" submit=…', 'done'),
	(19, '2026-12-31 06:45:14.208687+00', 1, 'ada', 'triage', 'repo="shop" finding="till.py:7" verdict="accepted" reason="A test rig"', 'done'),
	(20, '2026-12-31 06:45:14.251381+00', 1, '(operator)', 'repo webhook', 'repo="shop"', 'done');
INSERT INTO public.calls OVERRIDING SYSTEM VALUE VALUES
	(1, '2026-12-31 06:45:10.123238+00', 1, 1, 1, 'ada', 'one', 'shop', 'remember', 'text=… on="total"', 'done', 19, 116),
	(2, '2026-12-31 06:45:13.985743+00', 1, 1, 1, 'ada', 'one', 'shop', 'comments', 'submit=…', 'done', 18, 104);
INSERT INTO public.claims VALUES
	(2, '3ebd570f2e3929721991f57c58606c1b', 'ignore', '.callweaveignore', 1, 'old/');
INSERT INTO public.format VALUES
	(1, 'f90e523a-f9c2-426e-a445-c50aad4c2bb4');
INSERT INTO public.grants VALUES
	(2, NULL, 1, 2);
INSERT INTO public.keys OVERRIDING SYSTEM VALUE VALUES
	(1, 1, 'test', '28ff9c8547e2da69a6e0497d7392b5c48b33adba313d66259da70cae94b4b3f0', false, 3, NULL, '2999-01-01 00:00:00+00', false),
	(2, 2, 'CI', 'e75ec70083450d7ad3c670cfbba789a76346e274d8650f64ee60af5df09134c9', false, 1, '{2}', '2999-01-01 00:00:00+00', false);
INSERT INTO public.litter VALUES
	('2-1e3e2919-a3d15bce558b9851b9f909841fa95871fc93553f54f55e87', '2026-12-31 07:45:13.143059+00');
INSERT INTO public.members VALUES
	(2, 1);
INSERT INTO public.note_revisions VALUES
	(2, 3);
INSERT INTO public.orgs OVERRIDING SYSTEM VALUE VALUES
	(1, 'acme'),
	(2, 'other');
INSERT INTO public.packages VALUES
	(2, 'PyPI', 'flask', '3.0.0', 'requirements.txt', 1, NULL);
INSERT INTO public.repos OVERRIDING SYSTEM VALUE VALUES
	(1, 1, 'money', 'http://127.0.0.1:37675/money', NULL, NULL, NULL, 0, false, false, 'infinity', false, 1, 1, '1eae24b3a802601d7dca684ea810d4a50847453f9a188511f4e4a1d346475a51', 1, NULL),
	(2, 1, 'shop', 'http://127.0.0.1:37675/shop', 'main', NULL, '+deGvj/eLaGjlecZWhKrNjHhG3oDbvyIjdoA+vNFyyUEFJnbFCDC/KQ8eOCHWBMvFXhQ6TbDxVBQLQdAS3td5q1o/oCTLi8bCLLJxw==', 0, false, false, 'infinity', false, 4, 4, 'dc76b7d920300fa30e1c662ff8bceecf6b398347aea7e19352a9f9992a9ad6d0', 3, NULL);
INSERT INTO public.requests VALUES
	(2, 'GET', '/users/7', 'till.py', 7, 'requests.get(''https://a.example/users/7'', verify=False)');
INSERT INTO public.symbols VALUES
	(1, 'money/__init__.py', 1, 'add', 'add', 'function', 'def add()', 'Sums.', '{1070763648}', '{1070763648,2749968240}', 0, -5771423421398311751),
	(2, 'app.py', 3, 'app', 'app', 'variable', 'app', '', '{437241632}', '{437241632}', 1, 2466715985323716617),
	(2, 'app.py', 6, 'total', 'total', 'function', 'def total(rows)', '', '{2242602912}', '{2242602912}', 1, -1220920220206203960),
	(2, 'app.py', 11, 'orders', 'orders', 'function', 'def orders()', '', '{2069927545}', '{2069927545}', 0, -3904291054390018866),
	(2, 'till.py', 5, 'pay', 'pay', 'function', 'def pay()', '', '{1489693726}', '{1489693726}', 0, 8619983497906314048);
INSERT INTO public.syncs OVERRIDING SYSTEM VALUE VALUES
	(1, 1, '2026-12-31 06:45:09.275003+00', 844, '57b23ed127a953c78f706d8abb9458b11cca7752', '1-1e3e2919-7b0b101b805b207e80b0a18786fea63d6a2f2c2e195ea1df', 'f1d90a12d0bb7e199409df0371c182eb8ee9dc3c5dbafe9ba0b81e697feab834', 24576, '{"indexed": 1, "partial": {"count": 0, "first": []}, "skipped": {"count": 0, "first": []}, "languages": {"python": {"calls": {"exact": 0, "external": 0, "inferred": 0, "ambiguous": 0, "unresolved": 0}, "files": 1, "lines": 2, "symbols": 1}}}', '[{"tone": "Good", "grave": 0, "detail": "No findings", "headline": "Grade A"}, {"tone": "Plain", "grave": 0, "detail": "So no versions are known", "headline": "No lockfile"}, {"tone": "Good", "grave": 0, "detail": "No boundaries are set", "headline": "0 firm cycles"}, {"tone": "Good", "grave": 0, "detail": "Complex, and changing often", "headline": "0 hot files"}, {"tone": "Good", "grave": 0, "detail": "In 0 groups of copies", "headline": "0 lines to save"}, {"tone": "Good", "grave": 0, "detail": "1 probably", "headline": "0 surely unused"}]', '{"date": "2026-12-31", "commit": "57b23ed127a953c78f706d8abb9458b11cca7752", "figures": {"lines": 2, "branches": 0, "violations": 0, "dead_symbols": 0, "files_in_cycles": 0, "probably_unused": 1, "duplicated_lines": 0, "complex_functions": 0, "packages_in_cycles": 0}, "subject": "change"}', NULL),
	(2, 2, '2026-12-31 06:45:09.952592+00', 670, '8e4efe1e907344f1673515df01bc48a2ecd1e840', '2-1e3e2919-a3d15bce558b9851b9f909841fa95871fc93553f54f55e87', '21b2d6c9c44bfc8fbeda38501ae42d42564fc7ad9d9afe3f76e930a7ea656488', 24576, '{"indexed": 4, "partial": {"count": 0, "first": []}, "skipped": {"count": 0, "first": []}, "languages": {"python": {"calls": {"exact": 1, "external": 5, "inferred": 0, "ambiguous": 0, "unresolved": 1}, "files": 2, "lines": 20, "symbols": 4}}}', '[{"tone": "Bad", "grave": 2, "detail": "2 high", "headline": "Grade F"}, {"tone": "Plain", "grave": 0, "detail": "Not checked for known flaws", "headline": "1 package"}, {"tone": "Good", "grave": 0, "detail": "No boundaries are set", "headline": "0 firm cycles"}, {"tone": "Good", "grave": 0, "detail": "Complex, and changing often", "headline": "0 hot files"}, {"tone": "Good", "grave": 0, "detail": "In 0 groups of copies", "headline": "0 lines to save"}, {"tone": "Good", "grave": 0, "detail": "1 probably", "headline": "0 surely unused"}]', '{"date": "2026-12-31", "commit": "8e4efe1e907344f1673515df01bc48a2ecd1e840", "figures": {"lines": 20, "branches": 0, "violations": 0, "dead_symbols": 0, "files_in_cycles": 0, "probably_unused": 1, "duplicated_lines": 0, "complex_functions": 0, "packages_in_cycles": 0}, "subject": "change"}', NULL),
	(3, 2, '2026-12-31 06:45:13.143059+00', 555, '8e4efe1e907344f1673515df01bc48a2ecd1e840', '2-1e3e2919-201ee09b8e16866e1fdffc9157cc97ed90efd28bb94d6a78', '388568da11e654f513d953b1ad9a9d99cecb067ce5f6d467d06b132257c3b136', 24576, '{"indexed": 4, "partial": {"count": 0, "first": []}, "skipped": {"count": 0, "first": []}, "languages": {"python": {"calls": {"exact": 1, "external": 5, "inferred": 0, "ambiguous": 0, "unresolved": 1}, "files": 2, "lines": 20, "symbols": 4}}}', '[{"tone": "Bad", "grave": 2, "detail": "2 high", "headline": "Grade F"}, {"tone": "Plain", "grave": 0, "detail": "Not checked for known flaws", "headline": "1 package"}, {"tone": "Good", "grave": 0, "detail": "No boundaries are set", "headline": "0 firm cycles"}, {"tone": "Good", "grave": 0, "detail": "Complex, and changing often", "headline": "0 hot files"}, {"tone": "Good", "grave": 0, "detail": "In 0 groups of copies", "headline": "0 lines to save"}, {"tone": "Good", "grave": 0, "detail": "1 probably", "headline": "0 surely unused"}]', '{"date": "2026-12-31", "commit": "8e4efe1e907344f1673515df01bc48a2ecd1e840", "figures": {"lines": 20, "branches": 0, "violations": 0, "dead_symbols": 0, "files_in_cycles": 0, "probably_unused": 1, "duplicated_lines": 0, "complex_functions": 0, "packages_in_cycles": 0}, "subject": "change"}', NULL);
INSERT INTO public.teams OVERRIDING SYSTEM VALUE VALUES
	(1, 1, 'billing');
INSERT INTO public.uses VALUES
	(2, 'flask', 'Flask', 'Flask', 'app.py', 3, 'app', 'app = Flask(__name__)'),
	(2, 'builtins', 'sum', 'sum', 'app.py', 7, 'total', 'return sum(rows)'),
	(2, 'flask', 'route', 'Flask.route', 'app.py', 10, 'orders', '@app.route("/orders")'),
	(2, 'money', 'add', 'add', 'till.py', 6, 'pay', 'add()'),
	(2, 'requests', 'get', 'get', 'till.py', 7, 'pay', 'requests.get(''https://a.example/users/7'', verify=False)');
SELECT pg_catalog.setval('public.accounts_id_seq', 2, true);
SELECT pg_catalog.setval('public.all_triage_id_seq', 1, true);
SELECT pg_catalog.setval('public.audit_id_seq', 20, true);
SELECT pg_catalog.setval('public.calls_id_seq', 3, true);
SELECT pg_catalog.setval('public.keys_id_seq', 2, true);
SELECT pg_catalog.setval('public.orgs_id_seq', 2, true);
SELECT pg_catalog.setval('public.repos_id_seq', 2, true);
SELECT pg_catalog.setval('public.syncs_id_seq', 3, true);
SELECT pg_catalog.setval('public.teams_id_seq', 1, true);
ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_org_name_key UNIQUE (org, name);
ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.all_anchors
    ADD CONSTRAINT all_anchors_pkey PRIMARY KEY (repo, id);
ALTER TABLE ONLY public.all_comments
    ADD CONSTRAINT all_comments_pkey PRIMARY KEY (repo, id);
ALTER TABLE ONLY public.all_events
    ADD CONSTRAINT all_events_pkey PRIMARY KEY (repo, id);
ALTER TABLE ONLY public.all_lineage
    ADD CONSTRAINT all_lineage_pkey PRIMARY KEY (repo, heir, origin);
ALTER TABLE ONLY public.all_note_keys
    ADD CONSTRAINT all_note_keys_pkey PRIMARY KEY (repo, key, created, note);
ALTER TABLE ONLY public.all_notes
    ADD CONSTRAINT all_notes_pkey PRIMARY KEY (repo, id);
ALTER TABLE ONLY public.all_reviews
    ADD CONSTRAINT all_reviews_pkey PRIMARY KEY (repo, id);
ALTER TABLE ONLY public.all_triage
    ADD CONSTRAINT all_triage_pkey PRIMARY KEY (repo, id);
ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_pkey PRIMARY KEY (repo, id);
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.calls
    ADD CONSTRAINT calls_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.keys
    ADD CONSTRAINT keys_hash_key UNIQUE (hash);
ALTER TABLE ONLY public.keys
    ADD CONSTRAINT keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.litter
    ADD CONSTRAINT litter_pkey PRIMARY KEY (object);
ALTER TABLE ONLY public.members
    ADD CONSTRAINT members_pkey PRIMARY KEY (account, team);
ALTER TABLE ONLY public.note_revisions
    ADD CONSTRAINT note_revisions_pkey PRIMARY KEY (repo);
ALTER TABLE ONLY public.orgs
    ADD CONSTRAINT orgs_name_key UNIQUE (name);
ALTER TABLE ONLY public.orgs
    ADD CONSTRAINT orgs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.repos
    ADD CONSTRAINT repos_org_name_key UNIQUE (org, name);
ALTER TABLE ONLY public.repos
    ADD CONSTRAINT repos_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.syncs
    ADD CONSTRAINT syncs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.teams
    ADD CONSTRAINT teams_org_name_key UNIQUE (org, name);
ALTER TABLE ONLY public.teams
    ADD CONSTRAINT teams_pkey PRIMARY KEY (id);
CREATE INDEX all_anchors_repo_path_file_hash_idx ON public.all_anchors USING btree (repo, path, file_hash);
CREATE INDEX all_comments_repo_anchor_idx ON public.all_comments USING btree (repo, anchor);
CREATE INDEX all_comments_repo_review_idx ON public.all_comments USING btree (repo, review);
CREATE INDEX all_events_repo_subject_created_idx ON public.all_events USING btree (repo, subject, created);
CREATE INDEX all_notes_repo_anchor_idx ON public.all_notes USING btree (repo, anchor) WHERE (anchor IS NOT NULL);
CREATE INDEX all_notes_repo_conversation_idx ON public.all_notes USING btree (repo, conversation) WHERE (conversation IS NOT NULL);
CREATE INDEX all_notes_repo_created_idx ON public.all_notes USING btree (repo, created);
CREATE INDEX all_notes_repo_expires_idx ON public.all_notes USING btree (repo, expires) WHERE (expires IS NOT NULL);
CREATE INDEX all_notes_repo_kind_idx ON public.all_notes USING btree (repo, kind);
CREATE INDEX all_notes_repo_replaced_by_idx ON public.all_notes USING btree (repo, replaced_by) WHERE (replaced_by IS NOT NULL);
CREATE INDEX audit_org_id_idx ON public.audit USING btree (org, id);
CREATE INDEX calls_org_conversation_idx ON public.calls USING btree (org, conversation);
CREATE INDEX calls_time_idx ON public.calls USING btree ("time");
CREATE INDEX claims_repo_idx ON public.claims USING btree (repo);
CREATE INDEX grants_repo_idx ON public.grants USING btree (repo);
CREATE INDEX keys_account_idx ON public.keys USING btree (account);
CREATE INDEX packages_lower_idx ON public.packages USING btree (lower(package));
CREATE INDEX packages_repo_idx ON public.packages USING btree (repo);
CREATE INDEX prints_print_idx ON public.prints USING btree (print);
CREATE INDEX prints_repo_idx ON public.prints USING btree (repo);
CREATE INDEX repos_due_idx ON public.repos USING btree (due) WHERE ((NOT is_paused) AND (NOT is_queued));
CREATE INDEX requests_repo_idx ON public.requests USING btree (repo);
CREATE INDEX symbols_folded_idx ON public.symbols USING btree (folded);
CREATE INDEX symbols_repo_idx ON public.symbols USING btree (repo);
CREATE INDEX symbols_words_idx ON public.symbols USING gin (words);
CREATE INDEX syncs_repo_id_idx ON public.syncs USING btree (repo, id);
CREATE INDEX uses_package_stem_idx ON public.uses USING btree (package, stem);
CREATE INDEX uses_repo_idx ON public.uses USING btree (repo);
ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_org_fkey FOREIGN KEY (org) REFERENCES public.orgs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.all_anchors
    ADD CONSTRAINT all_anchors_repo_fkey FOREIGN KEY (repo) REFERENCES public.repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.all_comments
    ADD CONSTRAINT all_comments_repo_fkey FOREIGN KEY (repo) REFERENCES public.repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.all_events
    ADD CONSTRAINT all_events_repo_fkey FOREIGN KEY (repo) REFERENCES public.repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.all_lineage
    ADD CONSTRAINT all_lineage_repo_fkey FOREIGN KEY (repo) REFERENCES public.repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.all_note_keys
    ADD CONSTRAINT all_note_keys_repo_fkey FOREIGN KEY (repo) REFERENCES public.repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.all_notes
    ADD CONSTRAINT all_notes_repo_fkey FOREIGN KEY (repo) REFERENCES public.repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.all_reviews
    ADD CONSTRAINT all_reviews_repo_fkey FOREIGN KEY (repo) REFERENCES public.repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.all_triage
    ADD CONSTRAINT all_triage_repo_fkey FOREIGN KEY (repo) REFERENCES public.repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_repo_fkey FOREIGN KEY (repo) REFERENCES public.repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_org_fkey FOREIGN KEY (org) REFERENCES public.orgs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.claims
    ADD CONSTRAINT claims_repo_fkey FOREIGN KEY (repo) REFERENCES public.repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_account_fkey FOREIGN KEY (account) REFERENCES public.accounts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_repo_fkey FOREIGN KEY (repo) REFERENCES public.repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_team_fkey FOREIGN KEY (team) REFERENCES public.teams(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.keys
    ADD CONSTRAINT keys_account_fkey FOREIGN KEY (account) REFERENCES public.accounts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.members
    ADD CONSTRAINT members_account_fkey FOREIGN KEY (account) REFERENCES public.accounts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.members
    ADD CONSTRAINT members_team_fkey FOREIGN KEY (team) REFERENCES public.teams(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.note_revisions
    ADD CONSTRAINT note_revisions_repo_fkey FOREIGN KEY (repo) REFERENCES public.repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.packages
    ADD CONSTRAINT packages_repo_fkey FOREIGN KEY (repo) REFERENCES public.repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.prints
    ADD CONSTRAINT prints_repo_fkey FOREIGN KEY (repo) REFERENCES public.repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.repos
    ADD CONSTRAINT repos_org_fkey FOREIGN KEY (org) REFERENCES public.orgs(id);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_repo_fkey FOREIGN KEY (repo) REFERENCES public.repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.symbols
    ADD CONSTRAINT symbols_repo_fkey FOREIGN KEY (repo) REFERENCES public.repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.syncs
    ADD CONSTRAINT syncs_repo_fkey FOREIGN KEY (repo) REFERENCES public.repos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.teams
    ADD CONSTRAINT teams_org_fkey FOREIGN KEY (org) REFERENCES public.orgs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.uses
    ADD CONSTRAINT uses_repo_fkey FOREIGN KEY (repo) REFERENCES public.repos(id) ON DELETE CASCADE;
