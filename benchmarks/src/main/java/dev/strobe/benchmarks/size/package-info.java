/** Internal: how an engine copes with growing input and state. */
@NullMarked
package dev.strobe.benchmarks.size;

import org.jspecify.annotations.NullMarked;
