"""Small decks for the interface's tests."""

CARDS = r"""# Means and spreads

The **sample mean** is $\bar x = \frac{1}{n}\sum_{i=1}^n x_i$.

## Hidden heading
Q: What is the variance of the sample mean?
A: $$\frac{\sigma^2}{n}$$

## Markup
Q: Is [bold]this[/bold] [@click=app.quit]shown[/] as typed? ESCAPE[31m
A: It is.

## Blank
The divisor of the sample variance is {{c1::one less than n}}.
""".replace("ESCAPE", "\x1b")

BOTTLES = r"""# The secret topic

## Bottle filling {#bottles}
```given
n = randint(6, 9)
x = round(sample(Normal(500, sd=4), n), 1)
```
A machine should put 490 ml in each bottle. A sample gave: @{x}

Q: Find the mean excess.
```answer
number d = mean(x) - 490
slip d = 490 - mean(x): That is the shortfall.
hint: Start with the mean.
hint: Then subtract.
```
A: The mean is @{mean(x)}, so $d=@{d}$.

Q: How much is wasted in 100 bottles?
```answer
number w = 100 * d
```
A: A hundred times as much.
"""

KINDS = r"""## Every kind {#kinds}
Fixed numbers.

Q: Numbers.
```answer
integer k = 7
probability p = 1/4
interval I = [1.5, 2.5]
list v = [1, 2, 3]
matrix M = [[1, 2], [3, 4]]
set R = {1, 3}
```
A: Those were numbers.

Q: Symbols.
```answer
symbol y in (0, inf)
formula g(y) = y^2 / (1 + y)
distribution D = ChiSquared(6)
```
A: Those were symbols.

Q: Options.
```answer
choice c = {"Reject $H_0$": false, "Retain $H_0$": true}
choices m = {"Unbiased": true, "Efficient": false, "Consistent": true}
```
A: Those were options.
"""

FIGURE = r"""## Tails {#tails}
Q: How many tails are shaded?
```answer
integer k = 2
```
A: Both. @{plot(StudentT(9), outside=[-2, 2])} That is all.
"""
