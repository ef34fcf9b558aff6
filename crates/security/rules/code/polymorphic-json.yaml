id: polymorphic-json
title: JSON that may name the class to make
severity: medium
cwe: 502
reason: >-
  When the document chooses the type, it can choose one whose constructor or setter runs code.
fix: >-
  Leave type names off, or allow a fixed list of subtypes.
code:
  java kotlin:
    - call: '.enableDefaultTyping'
  csharp:
    - set: TypeNameHandling
      value: '\.(All|Auto|Objects|Arrays)$'
examples:
  java:
    flagged: |
      class App {
          void run() throws Exception {
              new ObjectMapper().enableDefaultTyping();
          }
      }
    fixed: |
      class App {
          void run() throws Exception {
              new ObjectMapper().registerSubtypes(Cart.class);
          }
      }
  kotlin:
    flagged: |
      fun run() {
          ObjectMapper().enableDefaultTyping()
      }
    fixed: |
      fun run() {
          ObjectMapper().registerSubtypes(Cart::class.java)
      }
  csharp:
    flagged: |
      class App {
          void Run() {
              new JsonSerializerSettings { TypeNameHandling = TypeNameHandling.All };
          }
      }
    fixed: |
      class App {
          void Run() {
              new JsonSerializerSettings { TypeNameHandling = TypeNameHandling.None };
          }
      }
