/** Imports the unfinished work of WriteFiles. Internal: not part of the public API. */
@NullMarked
package dev.strobe.flink.files;

import org.jspecify.annotations.NullMarked;
