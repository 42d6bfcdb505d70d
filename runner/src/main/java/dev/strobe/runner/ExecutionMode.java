package dev.strobe.runner;

/** When the tasks of a streaming job run. A job may stop in one mode and resume in the other. */
public enum ExecutionMode {
  /** All stages run at once, and records stream between them. */
  REAL_TIME,
  /** Stages run one after another, over short epochs. */
  MICRO_BATCH
}
