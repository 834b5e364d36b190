"""KerasTuner, on which AutoKeras is built, has no time limit of its own."""

import time

import keras

MOST_EPOCHS = 50


class StopAt(keras.callbacks.Callback):
    def __init__(self, deadline):
        super().__init__()
        self.deadline = deadline

    def on_train_batch_end(self, batch, logs=None):
        self.model.stop_training |= time.monotonic() > self.deadline


def start_no_trial_after(deadline, tuner):
    end_trial = tuner.on_trial_end

    def end(trial):
        end_trial(trial)
        if time.monotonic() > deadline:
            tuner.oracle.max_trials = len(tuner.oracle.trials)

    tuner.on_trial_end = end


def train_on(model, inputs, labels, scored, batch_size, rate, deadline):
    """The rest of the time goes to the winner, at a falling rate. It keeps its best epoch on `scored`."""
    model.compile(keras.optimizers.Adam(rate), "binary_crossentropy", metrics=["accuracy"])
    started = time.monotonic()

    def lower_the_rate(batch, logs):
        model.optimizer.learning_rate = rate * max(0, (deadline - time.monotonic()) / (deadline - started))

    callbacks = [
        StopAt(deadline),
        keras.callbacks.LambdaCallback(on_train_batch_end=lower_the_rate),
        keras.callbacks.EarlyStopping("val_accuracy", patience=MOST_EPOCHS, restore_best_weights=True),
    ]
    model.fit(inputs, labels, batch_size, MOST_EPOCHS, verbose=2, callbacks=callbacks, validation_data=scored)


def answer(model, inputs):
    """`predict` costs tens of milliseconds a call, which suits only many pairs."""
    few = len(inputs[0]) <= 1000
    return (model.predict_on_batch(inputs) if few else model.predict(inputs, batch_size=1000, verbose=0))[
        :, 0
    ]
