id: mass-assignment
title: A record that takes every field of a request
severity: medium
cwe: 915
reason: >-
  A caller can then set fields that no form shows, such as an owner or a role.
fix: >-
  Name the fields that may be set.
code:
  ruby:
    - call: '.permit!'
      argument: receiver
      when: {input: medium}
  php:
    - call: '.{forceFill,forceCreate}'
      unless: '^\['
      when: {input: medium}
examples:
  ruby:
    flagged: |
      class PagesController < ApplicationController
        def show
          user.update(params.require(:user).permit!)
        end
      end
    fixed: |
      class PagesController < ApplicationController
        def show
          user.update(params.require(:user).permit(:name))
        end
      end
  php:
    flagged: |
      <?php
      $user->forceFill($request->all());
    fixed: |
      <?php
      $user->fill($request->only("name"));
