//! The printed commands for Ruby, run by the real runners.
//!
//! They need `ruby` with RSpec, Minitest and Bundler.

use crate::scratch::{Outcome, Scratch, assert_has};

const CALC: (&str, &str) = (
    "lib/calc.rb",
    "module Calc\n  def self.double(a)\n    a * 2\n  end\nend\n",
);

/// The one command must pass with this summary, and must fail once `double` is wrong.
#[track_caller]
fn check(project: &Scratch, runner: &str, summary: &str) {
    let commands = project.json(&["impact", "double"])["commands"].clone();
    let [command] = &commands.as_array().unwrap()[..] else {
        panic!("{commands}");
    };
    let command = command.as_str().unwrap();
    assert_has(command, runner);
    let run = || Outcome::of(&mut project.isolated("sh", &["-c", command]));
    let outcome = run();
    assert_eq!(outcome.code, 0, "{command}: {outcome:#?}");
    assert_has(&outcome.stdout, summary);
    project.replace(CALC.0, "* 2", "* 3");
    assert_ne!(run().code, 0, "{command} ran nothing");
    project.replace(CALC.0, "* 3", "* 2");
}

#[test]
#[ignore = "needs the runners"]
fn rspec_with_and_without_bundler() {
    let spec = r#"require "calc"

RSpec.describe "sums" do
  it "doubles" do
    expect(Calc.double(2)).to eq(4)
  end
  it("fails") { raise }
  context "of nothing" do
    it { expect(Calc.double(0)).to eq(0) }
  end
end
"#;
    let project = Scratch::new(&[CALC, ("spec/it's $(a) b_spec.rb", spec)]);
    check(&project, "rspec", "2 examples, 0 failures");
    project.write("Gemfile", "gem \"rspec\"\n");
    check(&project, "bundle exec rspec", "2 examples, 0 failures");
}

#[test]
#[ignore = "needs the runners"]
fn minitest_for_methods_and_titles() {
    let test = r#"require "minitest/autorun"
require "calc"

class CalcTest < Minitest::Test
  def test_double
    assert_equal 4, Calc.double(2)
  end

  def test_double_trouble
    flunk
  end
end

describe "sums" do
  it "doubles (it's 2*x)" do
    assert_equal 4, Calc.double(2)
  end
  it("fails") { flunk }
end
"#;
    let project = Scratch::new(&[CALC, ("test/it's $(a) b_test.rb", test)]);
    check(&project, "ruby -Ilib -Itest", "2 runs, 2 assertions");
}

#[test]
#[ignore = "needs the runners"]
fn minitest_for_an_example_with_no_title() {
    let spec = r#"require "minitest/autorun"
require "calc"

describe "sums" do
  it { assert_equal 4, Calc.double(2) }
end
"#;
    let project = Scratch::new(&[CALC, ("spec/calc_spec.rb", spec)]);
    check(&project, "ruby -Ilib -Ispec", "1 runs, 1 assertions");
}
