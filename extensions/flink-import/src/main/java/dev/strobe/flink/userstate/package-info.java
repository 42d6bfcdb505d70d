/** Moves the state and timers of DoFns. Internal: not part of the public API. */
@NullMarked
package dev.strobe.flink.userstate;

import org.jspecify.annotations.NullMarked;
