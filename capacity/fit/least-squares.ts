import { inverse, Matrix, SingularValueDecomposition } from 'ml-matrix';
import { studentCritical } from '../../analysis/student.ts';

/** A figure, and half the width of its 95% interval. The margin is null where the data cannot give one. */
export interface Estimate {
  value: number;
  margin: number | null;
}

// Past this, two columns say the same, and their coefficients would be noise.
const MAX_CONDITION = 1e6;

/** Half the width of a 95% interval. */
export function marginOf(standardError: number, degreesOfFreedom: number): number | null {
  return degreesOfFreedom < 1 ? null : studentCritical(0.025, degreesOfFreedom) * standardError;
}

/** Each column at length 1, so that columns in any units can be inverted together. */
function normalised(rows: number[][]): { matrix: Matrix; lengths: number[] } {
  const matrix = new Matrix(rows);
  const lengths = Array.from({ length: matrix.columns }, (_, i) => matrix.getColumnVector(i).norm() || 1);
  return { matrix: matrix.divRowVector(lengths), lengths };
}

/** The standard error of each coefficient, from the model's derivatives at each point. */
export function standardErrors(jacobian: number[][], residualError: number): number[] {
  const { matrix, lengths } = normalised(jacobian);
  const covariance = inverse(matrix.transpose().mmul(matrix), true);
  return lengths.map((length, i) => (residualError * Math.sqrt(covariance.get(i, i))) / length);
}

/** Fits y = Σ coefficient × column. Undefined where the rows cannot tell the columns apart. */
export function leastSquares(rows: number[][], ys: number[]): Estimate[] | undefined {
  const spare = rows.length - (rows[0]?.length ?? Infinity);
  if (spare < 0) return undefined;
  const { matrix, lengths } = normalised(rows);
  const decomposition = new SingularValueDecomposition(matrix);
  if (!(decomposition.condition < MAX_CONDITION)) return undefined;
  const solution = decomposition.solve(Matrix.columnVector(ys));
  const residual = matrix.mmul(solution).sub(Matrix.columnVector(ys)).norm();
  const errors = standardErrors(rows, residual / Math.sqrt(spare));
  return lengths.map((length, i) => ({
    value: solution.get(i, 0) / length,
    margin: marginOf(errors[i] as number, spare),
  }));
}

export function scaled({ value, margin }: Estimate, factor: number): Estimate {
  return { value: value * factor, margin: margin === null ? null : margin * Math.abs(factor) };
}

/** The ratio of two independent estimates, with first-order error. */
export function ratio(top: Estimate, bottom: Estimate): Estimate {
  const value = top.value / bottom.value;
  if (top.margin === null || bottom.margin === null) return { value, margin: null };
  return { value, margin: Math.hypot(top.margin, value * bottom.margin) / Math.abs(bottom.value) };
}
