id: csrf-check-off
title: Protection against forged requests is switched off
severity: low
cwe: 352
reason: >-
  If users are known by a cookie, any page that they visit can send a request in their name. An API that takes
  only tokens in headers needs no such check.
fix: >-
  Leave the check on, and exempt single routes that have another proof.
code:
  python:
    - set: WTF_CSRF_ENABLED
      value: '^false$'
  java:
    - call: '.csrf.disable'
    - pattern: '$HTTP.csrf($CSRF -> $CSRF.disable())'
    - pattern: '$HTTP.csrf(AbstractHttpConfigurer::disable)'
  ruby:
    - call: skip_before_action
      value: '^verify_authenticity_token$'
      without: {only if: '.'}
    - call: skip_forgery_protection
      without: {only if: '.'}
examples:
  python:
    flagged: |
      app.config["WTF_CSRF_ENABLED"] = False
    fixed: |
      app.config["WTF_CSRF_TIME_LIMIT"] = 3600
  java:
    flagged: |
      class App {
          void run() throws Exception {
              http.csrf(csrf -> csrf.disable());
          }
      }
    fixed: |
      class App {
          void run(HttpServletRequest request) throws Exception {
              http.csrf(csrf -> csrf.ignoringRequestMatchers("/hooks/**"));
          }
      }
  ruby:
    flagged: |
      skip_before_action :verify_authenticity_token
    fixed: |
      skip_before_action :verify_authenticity_token, only: :hook
