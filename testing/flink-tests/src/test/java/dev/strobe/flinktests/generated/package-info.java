/** Pipelines that a seed generates, and the tests that move them from Flink to Strobe. */
package dev.strobe.flinktests.generated;
