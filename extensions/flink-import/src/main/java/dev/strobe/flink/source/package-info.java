/** Imports the positions of sources. Internal: not part of the public API. */
@NullMarked
package dev.strobe.flink.source;

import org.jspecify.annotations.NullMarked;
