id: unsafe-deserialisation
title: Input that is turned into objects of any class
severity: high
cwe: 502
reason: >-
  These formats name the classes to make and the code to call. Reading one from a stranger runs their code.
fix: >-
  Use a format that holds only data, such as JSON, or verify a signature before reading.
code:
  python:
    - call: >-
        {pickle,_pickle,cPickle,dill,cloudpickle,marshal}.{load,loads} jsonpickle.decode pandas.read_pickle
        joblib.load
      when: {input: high, variable: low}
  javascript:
    - call: 'node-serialize.unserialize serialize-to-js.deserialize'
      when: {input: high, variable: low}
  java kotlin:
    - call: ObjectInputStream XMLDecoder .fromXML SerializationUtils.deserialize
      when: {input: high, variable: low}
  csharp:
    - call: >-
        {BinaryFormatter,SoapFormatter,LosFormatter,NetDataContractSerializer,ObjectStateFormatter}.Deserialize
      when: {input: high, variable: medium}
  php:
    - call: unserialize
      without: {allowed_classes: '.'}
      when: {input: high, variable: low}
  ruby:
    - call: 'Marshal.{load,restore} YAML.unsafe_load Oj.object_load'
      when: {input: high, variable: low}
examples:
  python:
    flagged: |
      import base64, pickle
      from flask import request

      def view():
          return pickle.loads(base64.b64decode(request.cookies["cart"]))
    fixed: |
      import json
      from flask import request

      def view():
          return json.loads(request.cookies["cart"])
  javascript:
    flagged: |
      import serialize from "node-serialize";

      app.get("/", (req, res) => {
        serialize.unserialize(req.cookies.cart);
      });
    fixed: |
      app.get("/", (req, res) => {
        JSON.parse(req.cookies.cart);
      });
  java:
    flagged: |
      class App {
          void run(HttpServletRequest request) throws Exception {
              new ObjectInputStream(request.getInputStream()).readObject();
          }
      }
    fixed: |
      class App {
          void run(HttpServletRequest request) throws Exception {
              mapper.readValue(request.getInputStream(), Cart.class);
          }
      }
  kotlin:
    flagged: |
      fun run(call: ApplicationCall) {
          ObjectInputStream(call.receive()).readObject()
      }
    fixed: |
      fun run(call: ApplicationCall) {
          Json.decodeFromString<Cart>(call.receiveText())
      }
  csharp:
    flagged: |
      class App {
          void Run() {
              var formatter = new BinaryFormatter();
              formatter.Deserialize(Request.Body);
          }
      }
    fixed: |
      class App {
          void Run() {
              JsonSerializer.Deserialize<Cart>(Request.Body);
          }
      }
  php:
    flagged: |
      <?php
      unserialize($_COOKIE["cart"]);
    fixed: |
      <?php
      unserialize($_COOKIE["cart"], ["allowed_classes" => false]);
  ruby:
    flagged: |
      class PagesController < ApplicationController
        def show
          Marshal.load(Base64.decode64(params[:cart]))
        end
      end
    fixed: |
      class PagesController < ApplicationController
        def show
          JSON.parse(params[:cart])
        end
      end
