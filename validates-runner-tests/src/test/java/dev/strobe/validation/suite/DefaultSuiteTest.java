package dev.strobe.validation.suite;

/** Beam's suite with default options, under which bounded pipelines run as batch. */
class DefaultSuiteTest extends BeamSuite {}
