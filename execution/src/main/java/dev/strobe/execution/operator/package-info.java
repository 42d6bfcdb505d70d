/**
 * The contract between the engine and the operators that it runs. Internal: not part of the public
 * API.
 */
@NullMarked
package dev.strobe.execution.operator;

import org.jspecify.annotations.NullMarked;
