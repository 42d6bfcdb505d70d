/** Starts a job from a savepoint of Beam's Flink runner. Internal: not part of the public API. */
@NullMarked
package dev.strobe.flink;

import org.jspecify.annotations.NullMarked;
