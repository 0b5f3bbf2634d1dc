import type { JSX } from 'preact';
import type { Control } from './controls.ts';

const SLIDER_STEPS = 120;

interface Props {
  control: Control;
  value: number | undefined;
  onChange(value: number): void;
}

/** Sliders are logarithmic, so that halving takes as long a move as doubling. One that starts at 0 is linear. */
function sliderScale({ min, max, unit }: Control): { toStep(value: number): number; toValue(step: number): number } {
  const [forward, back] = min > 0 ? [Math.log, Math.exp] : [Number, Number];
  const perStep = (forward(max) - forward(min)) / SLIDER_STEPS;
  return {
    toStep: (value) => (forward(value) - forward(min)) / perStep,
    toValue(step) {
      const value = Number(back(forward(min) + step * perStep).toPrecision(2));
      return unit === '×' ? value : Math.round(value);
    },
  };
}

export function ControlView({ control, value, onChange }: Props): JSX.Element {
  const { key, label, unit, start } = control;
  if (start === null) {
    return (
      <div class="control absent">
        <span>{label}</span> <span>not in this plan</span>
      </div>
    );
  }
  const shown = value ?? start;
  const { toStep, toValue } = sliderScale(control);
  const name = unit ? `${label}, ${unit}` : label;
  // The slider is for the pointer. The number beside it serves the keyboard, one unit a press.
  return (
    <div class={shown === start ? 'control' : 'control changed'}>
      <label for={key}>{name}</label>
      <input
        id={key}
        type="number"
        min={0}
        step={unit === '×' ? 0.1 : 1}
        value={shown}
        onInput={({ currentTarget }) => currentTarget.value !== '' && onChange(currentTarget.valueAsNumber)}
      />
      <input
        type="range"
        aria-hidden="true"
        tabIndex={-1}
        max={SLIDER_STEPS}
        value={toStep(shown)}
        onInput={({ currentTarget }) => onChange(toValue(currentTarget.valueAsNumber))}
      />
    </div>
  );
}
