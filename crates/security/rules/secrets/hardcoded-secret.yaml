id: hardcoded-secret
title: Password or key written in a file
severity: medium
cwe: 798
reason: >-
  Everyone who can read the repository, or any copy of it, has the value, and it cannot be changed without a
  release.
fix: >-
  Change the value. Deleting the line is not enough, since git keeps it. Read the new one from the environment or a
  secret store.
secret:
  # A password in quotes.
  - keywords: &passwords [passw, passphrase, _pass, pwd, secret]
    pattern: |-
      (?xi) (?<name> [\w.-]* (?: passw(?:or)?d | passphrase | db_pass | pwd | secret (?: [_-]?key )? ) ) ["'\]]{0,2}
      (?: :\ ?[\w&'\ ]+ = | \ string\ = | [\ \t]* (?: := | => | [:=] ) ) [\ \t]* [bru@]?
      (?: " ((?: \\. | [!-~&&[^"\\]] ){7,}) " | ' ((?: \\. | [!-~&&[^'\\]] ){7,}) ' )
    entropy: 2.5
    production_only: true
    except: &harmless
      # Words, names and numbers.
      - '^(?:[A-Za-z_.:/!?*()\[\]<>|,-]*|[0-9.:_-]*)$'
      - '^(?:[a-z]+[0-9]{0,3}|[A-Z]+[0-9]{0,3})(?:[_.:/-]+(?:[a-z]+[0-9]{0,3}|[A-Z]+[0-9]{0,3}|[0-9]{1,2}))+$'
      - '^[a-z]*(?:[A-Z]{1,4}[a-z]{2,}[0-9]{0,2})+(?:[A-Z][a-z]{2,})$|^(?i:(?:new|old)?password[0-9])$'
      # Code between two strings, variables and formats.
      - '^[+.,].*[+.,(]$|^[)\];,"''`]|["''`][+.][\w$]|[\w)\]][+.]["''`]'
      # A call, in a script within a file of settings.
      - '^[A-Za-z_]+(?:\.[a-z_]+)+\(\w*\)$'
      - '^\$[A-Za-z_][\w>.\[\]-]*$|^\$\(|\$\([a-z_]+\)?$|^%[(a-z]|\{[A-Za-z_][a-z_.]*[0-9]?\}|\{[0-9]?\}|\\\('
      # Addresses, paths, versions and expressions.
      - '://|^(?:\.{0,2}|~)/[\w.-]+/[a-z]|^arn:|^projects/|\.[a-z]{3,4}$|^[\^~<>=v]*[0-9]+\.[0-9]+\.|^\^|\[[a0A]-[z9Zf]|\\[dsw]|^#[0-9a-fA-F]{6,8}$'
      # What is hashed, encrypted or public.
      - '^\$(?:2[abxy]?|[156y]|apr1|argon2\w*|scrypt)\$|^(?:pbkdf2|argon2|bcrypt|scrypt|md5|sha[0-9]+)\w*[$:-]|^ENC[\[(]|^\{\w+\}|^pk_|^0x[0-9a-fA-F]{40}$'
  # A long, random value in quotes, which counts in tests and documents too. Formatters move it to the next line.
  - keywords: &keys [passw, passphrase, secret, token, _key, -key, apikey, skey, ekey, gkey, nkey]
    pattern: |-
      (?xi) (?<name> [\w.-]* (?: passw(?:or)?d | passphrase | secret | token | secret_key_base
        | (?: api | access | secret | private | signing | encryption | license ) [_-]?key ) ) ["'\]]{0,2}
      (?: :\ ?[\w&'\ ]+ = | \ string\ = | [\ \t]* (?: := | => | [:=] ) ) \s* (?: \( \s* )? [bru@]?
      (?: " ((?: \\. | [!-~&&[^"\\]] ){16,}) " | ' ((?: \\. | [!-~&&[^'\\]] ){16,}) ' )
    lines: 2
    entropy: 3.2
    except: *harmless
  # The default of a variable, or a constant of PHP.
  - keywords: *keys
    pattern: |-
      (?x) \( ["'] (?<name> [A-Z_]* (?: PASSWORD | SECRET | SECRET_KEY | API_KEY | TOKEN ) ) ["'] ,\ ?
      (?: " ((?: \\. | [!-~&&[^"\\]] ){8,}) " | ' ((?: \\. | [!-~&&[^'\\]] ){8,}) ' ) \)
    entropy: 2.5
    production_only: true
    except: *harmless
  # A password without quotes, in configuration.
  - keywords: *passwords
    pattern: |-
      (?xi) ^ [\ \t\#-]* (?: (?: export | env | arg ) \ + )?
      (?<name> [\w.-]* (?: passw(?:or)?d | passphrase | _pass | _pwd | secret (?: [_-]?key )? ) ) [\ \t]* [:=] [\ \t]*
      ( [\w+/] [!-~&&[^"'`]]{5,} [!-~&&[^"'`,;\\]] ) (?: [\ \t]+ [\#\\] .* | [\ \t]* ) $
    entropy: 2.5
    files: &configuration [.env, .env.*, '*.env', .envrc, .npmrc, .pypirc, credentials, Dockerfile, '*.{yaml,yml,ini,cfg,cnf,conf,properties,sh}']
    production_only: true
    except: *harmless
  # A long, random value without quotes.
  - keywords: *keys
    pattern: |-
      (?xi) (?<name> [\w.-]* (?: passw(?:or)?d | secret | token | secret_key_base
        | (?: api | access | secret | private | signing | encryption | license ) [_-]?key ) ) [\ \t]* [:=] [\ \t]*
      ( [\w+/] [!-~&&[^"'`]]{14,} [!-~&&[^"'`,;\\]] ) (?: [\ \t] | $ )
    entropy: 3.2
    files: *configuration
    except: *harmless
  # A value without quotes, within a sentence.
  - keywords: [passw, passphrase, _pass, pwd, secret, token, key]
    pattern: |-
      (?xi) (?<name> [\w.-]* (?: passw(?:or)?d | passphrase | _pass | pwd | secret | token
        | (?: api | access | secret | private | signing | encryption | license ) [\ _-]?key ) )
      (?: [\ \t]* [:=] [\ \t]* | \ is\  ) `? ( [\w+/] [!-~&&[^"'`]]{6,} [\w=+/!\#] )
    entropy: 2.8
    prose_only: true
    except:
      - '^[^0-9]*$|^[0-9.:_-]*$|://|\(.*|\.[a-z]{2,4}(?::[0-9-]+)?$|^(?:\.{0,2}|~)/'
      - '^(?:[a-z]+[0-9]{0,3}|[A-Z]+[0-9]{0,3}|[0-9]{1,3})(?:[_.:/-]+(?:[A-Za-z]+[0-9]{0,3}|[0-9]{1,3}))+$|^(?:base|sha|argon|pbkdf)[0-9]+[a-z]*$'
  # A container's variable.
  - keywords: *keys
    pattern: 'name: (?<name>[A-Z_]*(?:PASSWORD|SECRET|SECRET_KEY|API_KEY|TOKEN))\s+value: ["'']?([\w+/][!-~&&[^"'']]{6,})["'']?$'
    lines: 2
    entropy: 2.5
    files: ['*.{yaml,yml}']
    production_only: true
    except: *harmless
  - keywords: [password>]
    pattern: '(?i)<(?<name>\w*password)>([!-~&&[^<]]{7,})</'
    entropy: 2.5
    files: ['*.{xml,config}']
    production_only: true
    except: *harmless
  - keywords: [password]
    pattern: '(?:^|[ \t])(?<name>password)[ \t]+(\S{6,})'
    files: [.netrc, _netrc]
  - keywords: [bearer]
    pattern: '\b(?<name>Bearer) ([\w.~+/-]{24,}=*)'
    entropy: 3.5
    except: *harmless
examples:
  python:
    file: settings.py
    flagged: |
      SECRET_KEY = "{{base62:40}}"
    fixed: |
      import os
      SECRET_KEY = os.environ["SECRET_KEY"]
  dotenv:
    file: .env
    flagged: |
      DB_PASSWORD={{base62:10}}42
    fixed: |
      DB_PASSWORD=
  yaml:
    file: config/app.yaml
    flagged: |
      payments:
        api_key: {{hex:32}}
    fixed: |
      payments:
        api_key: ${PAYMENTS_API_KEY}
  netrc:
    file: .netrc
    flagged: |
      machine shop.internal login deploy password {{base62:12}}
    fixed: |
      machine shop.internal login deploy
