id: xml-external-entities
title: An XML parser that resolves external entities
severity: medium
cwe: 611
reason: >-
  An entity in the document can name a local file or an internal address, and the parser then reads it into the
  document.
fix: >-
  Leave entity resolution and document type definitions off.
code:
  python:
    - call: lxml.etree.XMLParser
      with: {resolve_entities: '^true$'}
    - call: '.setFeature'
      with: {'0': feature_external_ges, '1': '^true$'}
  javascript:
    - call: 'libxmljs{,2}.parseXml{,String}'
      with: {noent: '^true$'}
  java kotlin:
    - call: '.{setFeature,setProperty}'
      with: {'0': 'external-(general|parameter)-entities|IS_SUPPORTING_EXTERNAL_ENTITIES', '1': '^true$'}
    - call: 'DocumentBuilderFactory.*parse'
      when: {input: low}
  csharp:
    - set: XmlResolver
      value: 'XmlUrlResolver$'
  php:
    - call: 'simplexml_load_{string,file} .{loadXML,load}'
      argument: all
      near: LIBXML_NOENT
  ruby:
    - call: '.noent'
examples:
  python:
    flagged: |
      from lxml import etree

      etree.XMLParser(resolve_entities=True)
    fixed: |
      from lxml import etree

      etree.XMLParser(resolve_entities=False)
  javascript:
    flagged: |
      import libxml from "libxmljs";

      libxml.parseXml(text, { noent: true });
    fixed: |
      import libxml from "libxmljs";

      libxml.parseXml(text);
  java:
    flagged: |
      class App {
          void run() throws Exception {
              factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, true);
          }
      }
    fixed: |
      class App {
          void run() throws Exception {
              factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
          }
      }
  kotlin:
    flagged: |
      fun run() {
          factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, true)
      }
    fixed: |
      fun run() {
          factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false)
      }
  csharp:
    flagged: |
      class App {
          void Run() {
              document.XmlResolver = new XmlUrlResolver();
          }
      }
    fixed: |
      class App {
          void Run() {
              document.XmlResolver = null;
          }
      }
  php:
    flagged: |
      <?php
      simplexml_load_string($text, null, LIBXML_NOENT);
    fixed: |
      <?php
      simplexml_load_string($text);
  ruby:
    flagged: |
      Nokogiri::XML(text) { |config| config.noent }
    fixed: |
      Nokogiri::XML(text) { |config| config.nonet }
