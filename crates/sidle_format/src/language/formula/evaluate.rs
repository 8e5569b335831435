//! Works out a formula for many actors at once: each operator is looked up once, and runs down a column.

use std::iter::repeat;

use super::arithmetic::{between, to_number};
use super::{Expression, Formula, Variable};
use crate::Number;

impl Formula {
    /// Gives a result for each of up to `N` readers, held to its range, with no allocation.
    /// `read` fills a column with a variable's finite value for each of them.
    ///
    /// # Panics
    /// If there are more than `N` results to give.
    #[inline]
    pub fn evaluate<const N: usize>(
        &self,
        results: &mut [Number],
        mut read: impl FnMut(&Variable, &mut [f64]),
    ) {
        let column = &mut [0.0; N][..results.len()];
        self.root
            .evaluate::<N>(column, &mut |index, column| read(&self.variables[index].1, column));
        let (least, most) = self.range.bounds();
        let (least, most) = (least.to_f64(), most.to_f64());
        for (result, &value) in results.iter_mut().zip(&*column) {
            *result = to_number(value, least, most);
        }
    }

    /// Its result for one reader.
    #[inline]
    pub fn evaluate_one(&self, mut read: impl FnMut(&Variable) -> f64) -> Number {
        let mut result = [Number::ZERO];
        self.evaluate::<1>(&mut result, |variable, column| column.fill(read(variable)));
        result[0]
    }
}

impl Expression {
    fn evaluate<const N: usize>(&self, out: &mut [f64], read: &mut impl FnMut(usize, &mut [f64])) {
        match self {
            Self::Constant(value) => out.fill(*value),
            Self::Variable(index) => read(*index, out),
            Self::Call(function, argument) => {
                argument.evaluate::<N>(out, read);
                function.apply(out);
            }
            Self::Chain(first, rest) => {
                first.evaluate::<N>(out, read);
                for (operator, operand) in rest {
                    if let Self::Constant(value) = operand {
                        operator.apply(out, repeat(*value));
                    } else {
                        let right = &mut [0.0; N][..out.len()];
                        operand.evaluate::<N>(right, read);
                        operator.apply(out, right.iter().copied());
                    }
                }
            }
            Self::Between { whole, parts } => {
                let mut columns = [[0.0; N]; 3];
                for (part, column) in parts.iter().zip(&mut columns) {
                    part.evaluate::<N>(&mut column[..out.len()], read);
                }
                let [a, b, share] = &columns;
                for (lane, out) in out.iter_mut().enumerate() {
                    *out = between(*whole, a[lane], b[lane], share[lane]);
                }
            }
        }
    }
}
