/** Jobs that start on real Flink, stop with a savepoint and finish on Strobe. */
package dev.strobe.flinktests;
