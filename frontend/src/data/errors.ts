// Why a request has no answer.

/** The plugin, or an export, has said no. Asking again changes nothing while the files stay the same. */
export class Refusal extends Error {}

/** The run's files have changed since the page listed them. */
export class Outdated extends Error {}

export class Unreachable extends Error {
  constructor() {
    super("TensorBoard does not answer. Is it still running?");
  }
}
