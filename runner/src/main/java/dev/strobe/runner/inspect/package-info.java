/**
 * Reads a commit for people: the command line, SQL and the console. Internal: not part of the
 * public API.
 */
@NullMarked
package dev.strobe.runner.inspect;

import org.jspecify.annotations.NullMarked;
