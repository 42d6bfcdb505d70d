/** Strobe's public API: the runner, its options and its result. */
@NullMarked
package dev.strobe.runner;

import org.jspecify.annotations.NullMarked;
