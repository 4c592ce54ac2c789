//! A plot made of characters.

pub struct Canvas {
    /// Top row first.
    rows: Vec<Vec<char>>,
    width: usize,
    across: [f32; 2],
    up: [f32; 2],
}

impl Canvas {
    /// `across` and `up` are the lowest and highest value on each axis.
    pub fn new(width: usize, height: usize, across: [f32; 2], up: [f32; 2]) -> Self {
        Self { rows: vec![vec![' '; width]; height], width, across, up }
    }

    pub fn mark(&mut self, x: f32, y: f32, mark: char) {
        let (row, column) = self.place(x, y);
        self.rows[row][column] = mark;
    }

    /// Draws the lines through the origin.
    pub fn axes(&mut self) {
        let (zero_row, zero_column) = self.place(0.0, 0.0);
        self.rows[zero_row].fill('─');
        self.rows.iter_mut().for_each(|row| row[zero_column] = '│');
        self.mark(0.0, 0.0, '┼');
    }

    /// Marks each point, and names a row's points from left to right in the margin beside it.
    pub fn scatter(&mut self, points: &[([f32; 2], char, &str)]) {
        let mut placed: Vec<_> =
            points.iter().map(|&([x, y], mark, name)| (self.place(x, y), mark, name)).collect();
        placed.sort_unstable();
        let mut previous = None;
        for ((row, mut column), mark, name) in placed {
            // Points that share a cell stand side by side.
            if let Some((_, taken)) = previous.filter(|&(other_row, _)| other_row == row) {
                column = usize::max(column, taken + 1);
            }
            previous = Some((row, column));
            let line = &mut self.rows[row];
            line.resize(line.len().max(self.width + 1).max(column + 1), ' ');
            line[column] = mark;
            line.extend(format!(" {mark} {name}").chars());
        }
    }

    /// Each row's height and text, from the top.
    pub fn lines(&self) -> impl Iterator<Item = (f32, String)> {
        let [low, high] = self.up;
        let step = (high - low) / (self.rows.len() - 1) as f32;
        self.rows
            .iter()
            .enumerate()
            .map(move |(at, row)| (high - step * at as f32, row.iter().collect()))
    }

    fn place(&self, x: f32, y: f32) -> (usize, usize) {
        let cell = |value: f32, [low, high]: [f32; 2], cells: usize| {
            (((value - low) / (high - low) * (cells - 1) as f32).round() as usize).min(cells - 1)
        };
        (self.rows.len() - 1 - cell(y, self.up, self.rows.len()), cell(x, self.across, self.width))
    }
}
