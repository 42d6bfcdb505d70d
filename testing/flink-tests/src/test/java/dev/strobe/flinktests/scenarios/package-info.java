/** The pipelines that move from Flink. They use only what Beam 2.62 and later have in common. */
package dev.strobe.flinktests.scenarios;
