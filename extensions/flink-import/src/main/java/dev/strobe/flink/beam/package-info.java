/**
 * Decodes what Beam's Flink runner puts into Flink's state. Internal: not part of the public API.
 */
@NullMarked
package dev.strobe.flink.beam;

import org.jspecify.annotations.NullMarked;
